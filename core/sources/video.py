"""A video file as a source."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

lazy import av

from eigenblock.core.frames import AnalysisResolution, Frame, rotate_image
from eigenblock.core.sources.ffmpeg import FrameConverter, estimate_frame_count, get_frame_rate
from eigenblock.core.sources.source import (
    ENDED_STATUS,
    PLAYING_STATUS,
    Source,
    SourceError,
    SourceState,
    validate_rotation,
)
from eigenblock.core.sources.video_decoder import UNDECODABLE_CAUSE, VideoDecoder

# MPEG streams have no index, so a seek may end after its target. It is then repeated from earlier positions.
SEEK_MARGINS_SECONDS = (0, 1, 4, 16)


class VideoSource(Source):
    """Yields every decodable frame, then fails if the file is truncated or corrupt. `length` is 0 if unknown."""

    length: int

    def __init__(
        self,
        path: Path | str,
        *,
        resolution: AnalysisResolution = AnalysisResolution.REALTIME,
        rotation_degrees: int = 0,
    ) -> None:
        self.name = str(path)
        self._resolution, self._rotation_degrees = resolution, validate_rotation(self.name, rotation_degrees)
        self._decoder = VideoDecoder(path)
        stream = self._decoder.stream
        self.fps, self.length = get_frame_rate(stream), estimate_frame_count(stream)
        self._converter = FrameConverter(float(stream.sample_aspect_ratio or 1))
        self._decoded_frames: Iterator[av.VideoFrame] = self._decoder.decode_frames()
        self._next_index, self._previous_time = 0, -1 / self.fps
        self._is_closed = False

    def read(self) -> Frame | None:
        if self.status.state is not SourceState.PLAYING:
            self.status = ENDED_STATUS
            return None
        decoded_frame = next(self._decoded_frames, None)
        if decoded_frame is None:
            self._set_final_status()
            return None
        # Phones record at a variable frame rate, so timestamps are used wherever they increase.
        time = self._decoder.get_frame_time(decoded_frame)
        if time is None or time <= self._previous_time:
            time = self._previous_time + 1 / self.fps
        index = self._next_index
        self._next_index, self._previous_time = index + 1, time
        image = rotate_image(self._converter.convert_frame(decoded_frame), self._rotation_degrees)
        return Frame.of_video(image, index, time, self._resolution.video_max_pixels)

    def seek(self, index: int) -> None:
        if self._is_closed:
            return
        index = max(0, min(index, self.length - 1) if self.length else index)
        if index == self._next_index and self.status.state is SourceState.PLAYING:
            return
        self._next_index, self._previous_time, self.status = index, (index - 1) / self.fps, PLAYING_STATUS
        if index and self.length and self._seek_by_timestamp(index):
            return
        # Raw streams cannot seek, but every format can be reopened.
        try:
            decoder = VideoDecoder(self.name)
        except SourceError as error:
            self.set_error(error)
            return
        self._close_decoder()
        self._decoder, self._decoded_frames = decoder, islice(decoder.decode_frames(), index, None)

    def close(self) -> None:
        super().close()
        if not self._is_closed:
            self._is_closed = True
            self._close_decoder()
            del self._decoder, self._converter  # FFmpeg's threads end only when these are freed

    def _close_decoder(self) -> None:
        self._decoded_frames = iter(())
        self._decoder.close()

    def _seek_by_timestamp(self, index: int) -> bool:
        """Return whether the next decoded frame is now the one that is displayed at `index / fps` seconds."""
        target_time, tolerance = index / self.fps, 0.5 / self.fps
        for margin_seconds in SEEK_MARGINS_SECONDS:
            if margin_seconds > target_time or not self._decoder.seek_keyframe(target_time - margin_seconds):
                return False
            frames = self._decoder.decode_frames()
            for skipped_count, frame in enumerate(frames):
                time = self._decoder.get_frame_time(frame)
                if time is None or (not skipped_count and (time > target_time + tolerance or not frame.key_frame)):
                    break
                if time >= target_time - tolerance:
                    self._decoded_frames = chain([frame], frames)
                    return True
        return False

    def _set_final_status(self) -> None:
        has_all_frames = self._decoder.has_declared_length and 0 < self.length <= self._next_index
        if not self._next_index:
            self.set_error(SourceError(self.name, UNDECODABLE_CAUSE))
        elif self._decoder.is_truncated and not has_all_frames:
            self.set_error(SourceError(self.name, f"is truncated or corrupt: it ends at frame {self._next_index}"))
        elif self._decoder.has_decode_errors:
            self.set_error(SourceError(self.name, "is corrupt: some of its frames cannot be decoded"))
        else:
            self.status = ENDED_STATUS
