"""Demuxing and decoding of a video file with PyAV."""

import weakref
from collections.abc import Generator
from contextlib import ExitStack
from pathlib import Path

lazy import av

from eigenblock.core.sources.ffmpeg import open_container
from eigenblock.core.sources.files import open_regular_file
from eigenblock.core.sources.image import MAX_PIXELS, TOO_LARGE_CAUSE
from eigenblock.core.sources.source import SourceError
from eigenblock.core.sources.truncation import is_file_truncated

# Without a whitelist, FFmpeg plays any text file as scrolling text, and opens the files that a playlist names.
CONTAINER_OPTIONS = {
    "format_whitelist": "mov,avi,matroska,mpegts,mpeg,asf,flv,ogg,yuv4mpegpipe,"
    "mpegvideo,m4v,h264,hevc,vvc,vc1,mjpeg,mpjpeg,jpeg_pipe",
    "flv_full_metadata": "1",  # includes the file size
}
UNKNOWN_FORMAT_CAUSE = "is not an image or a video of a known format, or is truncated or corrupt"
UNDECODABLE_CAUSE = "is truncated or corrupt, or contains no video that FFmpeg can decode"


class VideoDecoder:
    """An open video file. `is_truncated` and `has_decode_errors` are final once `decode_frames` is exhausted."""

    def __init__(self, path: Path | str) -> None:
        with ExitStack() as stack:
            file = stack.enter_context(open_regular_file(path))
            # FFmpeg gets a file object without a name, so that it cannot infer a format or a protocol from the name.
            unnamed_file = stack.enter_context(open(file.fileno(), "rb", buffering=0, closefd=False))
            try:
                self._container = stack.enter_context(open_container(unnamed_file, CONTAINER_OPTIONS))
            except av.FFmpegError, OSError:
                raise SourceError(path, UNKNOWN_FORMAT_CAUSE) from None
            if not self._container.streams.video or not (codec := self._container.streams.video[0].cctx):
                raise SourceError(path, UNDECODABLE_CAUSE)
            if codec.width * codec.height > MAX_PIXELS:
                raise SourceError(path, TOO_LARGE_CAUSE)
            codec.thread_type = "AUTO"
            self.stream = self._container.streams.video[0]
            position = unnamed_file.tell()
            self.is_truncated = is_file_truncated(unnamed_file, self.stream, self._container)
            unnamed_file.seek(position)
            self.has_decode_errors = False
            self._finalizer = weakref.finalize(self, stack.pop_all().close)

    @property
    def has_declared_length(self) -> bool:
        """False where FFmpeg derives the duration from the data that is present, so that truncation shortens it."""
        return self._container.format.name not in ("mpegts", "mpeg", "ogg", "yuv4mpegpipe")

    def get_frame_time(self, frame: av.VideoFrame) -> float | None:
        """Return the seconds from the start of the stream, or None if `frame` has no timestamp."""
        if frame.pts is None or not self.stream.time_base:
            return None
        return (frame.pts - (self.stream.start_time or 0)) * float(self.stream.time_base)

    def seek_keyframe(self, seconds: float) -> bool:
        """Seek to a keyframe near `seconds`, normally the preceding one. Return False if the container cannot seek."""
        timestamp = round(seconds / float(self.stream.time_base or 1)) + (self.stream.start_time or 0)
        try:
            self._container.seek(timestamp, stream=self.stream)
        except av.FFmpegError:
            return False
        return True

    def decode_frames(self) -> Generator[av.VideoFrame]:
        """Yield the frames from the current position, and skip the packets that cannot be decoded."""
        has_seen_keyframe = is_tail_corrupt = False
        for packet in self._demux_packets():
            if packet is not None:
                has_seen_keyframe |= packet.is_keyframe
                is_tail_corrupt = packet.is_corrupt
            try:
                frames = self.stream.decode(packet)
            except av.FFmpegError:
                self.has_decode_errors |= has_seen_keyframe  # a recorded broadcast may start between keyframes
                is_tail_corrupt = True
                continue
            is_tail_corrupt |= any(frame.is_corrupt for frame in frames)
            yield from frames
        self.is_truncated |= is_tail_corrupt

    def close(self) -> None:
        self._finalizer()

    def _demux_packets(self) -> Generator[av.Packet | None]:
        """Yield the video packets, then None to flush the decoder."""
        format_name, file_size, end_position = self._container.format.name, self._container.size or 0, 0
        try:
            for packet in self._container.demux(self.stream):
                if not packet.size:
                    continue
                end_position = (packet.pos or 0) + packet.size
                if packet.is_corrupt and format_name != "mpegts":  # a short read; in MPEG-TS it means packet loss
                    self.is_truncated = True
                    if end_position >= file_size:
                        break  # its decode error would discard the frames that the other threads have finished
                yield packet
        except av.FFmpegError, OSError:
            self.is_truncated = True
        if format_name == "yuv4mpegpipe":  # its demuxer silently discards a partial frame
            self.is_truncated |= 0 < end_position < file_size
        yield None
