"""A network camera, or a video file behind a URL, as a source.

PyAV discards FFmpeg's log, which would contain the URL. Its exceptions contain the URL too, so none is propagated.
"""

import time
from collections.abc import Generator
from contextlib import suppress

lazy import av

from eigenblock.core.common.array_types import UInt8Array
from eigenblock.core.common.urls import redact_credentials
from eigenblock.core.sources.ffmpeg import FrameConverter, estimate_frame_count, get_frame_rate, open_container
from eigenblock.core.sources.live import LiveSource
from eigenblock.core.sources.source import SourceError

TIMEOUT_SECONDS = 5.0  # for opening, and for each frame
MAX_LATENCY_SECONDS = 1.0
MIN_COMPLETE_FRACTION = 0.9  # of a recording's frame count, which some containers only estimate
CONTAINER_OPTIONS = {"rtsp_flags": "prefer_tcp"}  # UDP loses packets, and firewalls block it
# These are sent frame by frame with capture timestamps. Motion JPEG has no timestamps, and HLS arrives in bursts.
REALTIME_FORMATS = ("rtsp", "mpegts", "flv")


class StreamSource(LiveSource):
    def __init__(self, url: str, *, rotation_degrees: int = 0) -> None:
        super().__init__(redact_credentials(url), rotation_degrees=rotation_degrees)
        self._url = url

    def iterate_images(self) -> Generator[tuple[UInt8Array, float]]:
        with self._open_container() as container:
            stream, converter = container.streams.video[0], FrameConverter()
            expected_count, fps = estimate_frame_count(stream), get_frame_rate(stream)
            frames = _decode_until_timeout(container, stream)
            if not expected_count:
                for frame in drop_stale_frames(frames) if container.format.name in REALTIME_FORMATS else frames:
                    yield converter.convert_frame(frame), time.monotonic()
                raise ConnectionError
            start_time, frame_count = time.monotonic(), 0
            for frame in frames:
                yield converter.convert_frame(frame), start_time + frame_count / fps
                frame_count += 1
            if frame_count < MIN_COMPLETE_FRACTION * expected_count:
                raise ConnectionError

    def _open_container(self) -> av.container.InputContainer:
        with suppress(av.FFmpegError, OSError, ValueError):
            container = open_container(self._url, CONTAINER_OPTIONS, TIMEOUT_SECONDS)
            if container.streams.video and (codec := container.streams.video[0].cctx):
                codec.thread_count = 1  # each additional thread would delay the output by one frame
                return container
            container.close()
        raise SourceError(self.name, "cannot be opened; check the address, the login and the network")


def drop_stale_frames(frames: Generator[av.VideoFrame]) -> Generator[av.VideoFrame]:
    """Skip the frames that a stall has delayed by more than `MAX_LATENCY_SECONDS`.

    Latency is the time spent waiting for frames beyond what their timestamps explain. A slow consumer adds none.
    """
    latency_seconds, previous_time = 0.0, None
    wait_start_time = time.monotonic()
    for frame in frames:
        wait_seconds = time.monotonic() - wait_start_time
        if frame.time is not None and previous_time is not None:
            interval_seconds = max(0.0, frame.time - previous_time)
            is_backlog = wait_seconds < interval_seconds / 2
            latency_seconds = max(0.0, (latency_seconds if is_backlog else 0) + wait_seconds - interval_seconds)
        else:
            latency_seconds = 0.0
        previous_time = frame.time
        if latency_seconds <= MAX_LATENCY_SECONDS:
            yield frame
        wait_start_time = time.monotonic()


def _decode_until_timeout(container: av.container.InputContainer, stream: av.VideoStream) -> Generator[av.VideoFrame]:
    """Yield frames until the stream ends, fails, or sends no video packet for `TIMEOUT_SECONDS`."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    with suppress(av.FFmpegError):
        for packet in container.demux():  # every stream, so that the deadline is checked while only audio arrives
            if time.monotonic() >= deadline:
                return  # after a timeout FFmpeg flushes its parser, whose frame predates the stall
            if packet.stream_index == stream.index:
                with suppress(av.InvalidDataError):  # packet loss; decoding resumes at the next keyframe
                    yield from stream.decode(packet)
                deadline = time.monotonic() + TIMEOUT_SECONDS
