"""Measures the duration of each pipeline stage on the frames of a source."""

import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field

import numpy as np

from eigenblock.core.pipeline import Pipeline
from eigenblock.core.results import FrameResult
from eigenblock.core.sources import Source, SourceError
from eigenblock.core.sources.pacing import iterate_looping


@dataclass
class StageTimes:
    """The duration of each stage in each frame, in milliseconds."""

    ms_by_stage: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))

    def add_result(self, result: FrameResult) -> None:
        for stage, ms in result.ms.items():
            self.ms_by_stage[stage].append(ms)

    def compute_percentiles(self) -> dict[str, dict[str, float]]:
        """Return "median" and "p99" for each stage."""
        return {
            stage: {"median": round(float(np.median(ms)), 3), "p99": round(float(np.percentile(ms, 99)), 3)}
            for stage, ms in self.ms_by_stage.items()
        }


@dataclass
class BenchmarkResult:
    untracked: StageTimes = field(default_factory=StageTimes)  # the detector and the embedder run on every frame
    tracked: StageTimes = field(default_factory=StageTimes)  # as in the live window; empty for stills
    frame_count: int = 0
    face_count: int = 0
    frame_size: tuple[int, int] = (0, 0)  # the width and height of the last frame
    errors: dict[str, SourceError] = field(default_factory=dict)  # by source name, so that looping adds no duplicates

    def record_error(self, error: SourceError) -> None:
        self.errors[error.source] = error


def measure_stage_times(
    source: Source, create_pipeline: Callable[[], Pipeline], max_frame_count: int, max_seconds: float
) -> BenchmarkResult:
    """Process `source` until `max_frame_count` or `max_seconds` is reached, looping if it ends earlier."""
    benchmark, untracked_pipeline, tracked_pipeline = BenchmarkResult(), create_pipeline(), create_pipeline()
    untracked_pipeline.warm_up()
    deadline = time.monotonic() + max_seconds
    with closing(iterate_looping(source, benchmark.record_error)) as frames:
        for frame in frames:
            if frame.index == 0:
                tracked_pipeline.reset()
            if not frame.is_still:
                benchmark.tracked.add_result(tracked_pipeline.process(frame))
            untracked_pipeline.reset()
            result = untracked_pipeline.process(frame)
            benchmark.untracked.add_result(result)
            benchmark.frame_count += 1
            benchmark.face_count += len(result.faces)
            benchmark.frame_size = frame.picture.shape[1], frame.picture.shape[0]
            if benchmark.frame_count >= max_frame_count or time.monotonic() > deadline:
                break
    return benchmark
