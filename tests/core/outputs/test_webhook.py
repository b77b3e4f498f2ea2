import base64
import hmac
import ssl
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.outputs import WEBHOOK_SECRET, HttpReceiver

from eigenblock.core.outputs.sender import DeliveryError, OutputConfigurationError
from eigenblock.core.outputs.webhook import WebhookSender, compute_signature

RECORD = {"id": "1", "name": "Zoë\r\nX-Header: 1"}


def test_signature_matches_standard_webhooks_test_vector():
    key = base64.b64decode("MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw")
    signature = compute_signature(key, "msg_p5jXN8AQM9LWM0D4loKWxJek", "1614265330", b'{"test": 2432232314}')
    assert signature == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="


@pytest.mark.parametrize("secret", [WEBHOOK_SECRET, "whsec_" + base64.b64encode(WEBHOOK_SECRET.encode()).decode()])
def test_request_is_signed(receiver, monkeypatch, secret):
    monkeypatch.setenv("EIGENBLOCK_WEBHOOK_SECRET", secret)
    monkeypatch.setenv("EIGENBLOCK_WEBHOOK_AUTHORIZATION", "Bearer token")
    WebhookSender(f"{receiver.url}/tür?a=%20").send_record(RECORD)
    [(path, headers, body)] = receiver.requests
    digest = hmac.digest(WEBHOOK_SECRET.encode(), f"1.{headers['webhook-timestamp']}.".encode() + body, "sha256")
    assert headers["webhook-signature"] == "v1," + base64.b64encode(digest).decode()
    assert (path, headers["webhook-id"], headers["Authorization"]) == ("/t%C3%BCr?a=%20", "1", "Bearer token")
    assert receiver.records == [RECORD]


@pytest.mark.parametrize("status", [302, 307, 400, 503])
def test_only_success_status_acknowledges(receiver, status):
    receiver.status = status
    with pytest.raises(DeliveryError, match=str(status)):
        WebhookSender(receiver.url).send_record(RECORD)
    assert len(receiver.requests) == 1


def test_unresponsive_server_times_out(receiver):
    receiver.can_respond.clear()
    with pytest.raises(DeliveryError, match="timed out"):
        WebhookSender(receiver.url, timeout_seconds=0.05).send_record(RECORD)


def test_https_verifies_certificate(certificate, monkeypatch):
    monkeypatch.setenv("EIGENBLOCK_WEBHOOK_SECRET", WEBHOOK_SECRET)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*certificate)
    with HttpReceiver() as server, ThreadPoolExecutor(1) as executor:
        server.socket, server.timeout = context.wrap_socket(server.socket, server_side=True), 10
        sender = WebhookSender(server.url.replace("http", "https"))
        executor.submit(server.handle_request)
        with pytest.raises(DeliveryError, match="certificate verify failed"):
            sender.send_record(RECORD)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate[0]))
        executor.submit(server.handle_request)
        sender.send_record(RECORD)
    assert server.records == [RECORD]


@pytest.mark.parametrize(
    "url", ["", "hidden", "ftp://hidden", "http://u:hidden@host", "http://host:hidden", "http://[hidden", "http://a..b"]
)
def test_invalid_url_is_not_quoted(receiver, url):
    with pytest.raises(OutputConfigurationError) as error:
        WebhookSender(url)
    assert "hidden" not in str(error.value)


@pytest.mark.parametrize(
    ("variable", "value"),
    [("SECRET", ""), ("SECRET", "hidden"), ("SECRET", "whsec_hidden!"), ("AUTHORIZATION", "hidden\nHost: other")],
)
def test_invalid_secret_is_not_quoted(receiver, monkeypatch, variable, value):
    monkeypatch.setenv(f"EIGENBLOCK_WEBHOOK_{variable}", value)
    with pytest.raises(OutputConfigurationError, match=variable) as error:
        WebhookSender(receiver.url)
    assert "hidden" not in str(error.value)
