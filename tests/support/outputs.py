"""Receivers on loopback: an HTTP server, and a mosquitto broker with a subscriber."""

import json
import os
import shutil
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from paho.mqtt.client import CallbackAPIVersion, Client

from eigenblock.core.outputs import dispatcher
from support.waiting import wait_until

WEBHOOK_SECRET = "a-secret-for-these-tests"


class RecordingHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        body, status = self.rfile.read(int(self.headers["Content-Length"])), self.server.status
        self.server.requests.append((self.path, self.headers, body))
        self.server.can_respond.wait()
        if status == 204:
            self.server.records.append(json.loads(body))
        self.send_response(status)
        self.send_header("Location", "/moved")
        self.end_headers()

    def log_message(self, *_):
        pass


class HttpReceiver(ThreadingHTTPServer):
    """`requests` has every attempt, and `records` the acknowledged events."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), RecordingHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.status, self.requests, self.records = 204, [], []
        self.can_respond = threading.Event()
        self.can_respond.set()

    def handle_error(self, *_):
        """A client that has timed out closes its connection."""


@pytest.fixture
def fast_retries(monkeypatch):
    for name in ("MIN_RETRY_DELAY_SECONDS", "MAX_RETRY_DELAY_SECONDS", "POLL_INTERVAL_SECONDS"):
        monkeypatch.setattr(dispatcher, name, 0.02)


@pytest.fixture
def receiver(monkeypatch, fast_retries):
    monkeypatch.setenv("EIGENBLOCK_WEBHOOK_SECRET", WEBHOOK_SECRET)
    with HttpReceiver() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.can_respond.set()
        server.shutdown()


@pytest.fixture
def certificate(tmp_path):
    """The paths of a self-signed certificate for 127.0.0.1, and of its key."""
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed")
    paths = tmp_path / "certificate.pem", tmp_path / "key.pem"
    options = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=test -addext"
    command = ["openssl", *options.split(), "subjectAltName=IP:127.0.0.1", "-out", paths[0], "-keyout", paths[1]]
    subprocess.run(command, check=True, capture_output=True)
    return paths


class Broker:
    def __init__(self, executable, directory):
        self.executable, self.directory = executable, directory
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self.process, self.clients = None, []

    def start(self, *settings):
        # Started as root, mosquitto would otherwise switch to a user who cannot read the temporary directory.
        lines = ["user root", f"listener {self.port} 127.0.0.1", *(settings or ["allow_anonymous true"])]
        (path := self.directory / "mosquitto.conf").write_text("\n".join(lines) + "\n")
        self.process = subprocess.Popen([self.executable, "-c", path], stderr=subprocess.DEVNULL)
        wait_until(self.is_listening)

    def is_listening(self):
        assert self.process.poll() is None, "mosquitto exited"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self):
        for client in self.clients:
            client.disconnect()
            client.loop_stop()
        self.clients.clear()
        if self.process:
            self.process.kill()
            self.process.wait()

    def subscribe(self, topic):
        """Return a list to which the messages on `topic` are appended."""
        messages, is_subscribed = [], threading.Event()
        client = Client(CallbackAPIVersion.VERSION2)
        client.on_message = lambda _client, _data, message: messages.append(message)
        client.on_subscribe = lambda *_: is_subscribed.set()
        client.connect("127.0.0.1", self.port)
        client.subscribe(topic, qos=1)
        client.loop_start()
        self.clients.append(client)
        wait_until(is_subscribed.is_set)
        return messages


@pytest.fixture
def broker(tmp_path, fast_retries):
    """A broker that has not been started."""
    executable = shutil.which("mosquitto", path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"]))
    if not executable:
        pytest.skip("mosquitto is not installed")
    yield (instance := Broker(executable, tmp_path))
    instance.stop()
