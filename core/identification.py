"""Identifies the faces in a batch of images, videos, directories, streams and cameras."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager

from eigenblock.core.common.parallel import prefetch_items
from eigenblock.core.common.processes import map_in_processes
from eigenblock.core.frames import AnalysisResolution
from eigenblock.core.matching.snapshot import GallerySnapshot
from eigenblock.core.pipeline import Pipeline
from eigenblock.core.results import FrameResult
from eigenblock.core.sources import ImageSource, Source, SourceError, list_files, open_source


def expand_directories(locations: Iterable[str]) -> list[str]:
    """Replace each directory in `locations` with its files, preserving the directory's spelling as their prefix.

    An empty directory is retained, so that its error is reported in input order.
    """
    expanded = []
    for location in locations:
        files = list_files(location) if os.path.isdir(location) else []  # noqa: PTH112 - Path.is_dir may raise
        names = [str(file.relative_to(location)) for file in files]
        expanded += [os.path.join(location, name) for name in names] or [location]  # noqa: PTH118 - preserves "./"
    return expanded


@contextmanager
def identify_sources[Summary](
    sources: Sequence[str],
    create_pipeline: Callable[[], Pipeline],
    summarize_result: Callable[[str, FrameResult], Summary],
    rotation_degrees: int = 0,
    get_snapshot: Callable[[], GallerySnapshot] | None = None,
) -> Iterator[Iterator[Summary | SourceError]]:
    """Provide an iterator of `summarize_result(location, result)` per frame, in the order of `sources`.

    An unreadable source yields a `SourceError`. Images are processed and summarized in parallel workers, so that only
    a few are in memory. A video is tracked while another thread decodes its next frames. Every frame is first rotated
    clockwise by `rotation_degrees`. `get_snapshot` replaces the pipeline's snapshot before each frame of a video.
    """

    def open_location(location: str) -> Source:
        return open_source(location, resolution=AnalysisResolution.IDENTIFICATION, rotation_degrees=rotation_degrees)

    def identify_image(location: str) -> Summary | SourceError | None:
        """Return None if `location` is not a single image."""
        try:
            with open_location(location) as source:
                if not isinstance(source, ImageSource):
                    return None
                return summarize_result(location, create_pipeline().process(source.frame))
        except SourceError as error:
            return error

    def identify_frames(location: str) -> Iterator[Summary | SourceError]:
        pipeline = create_pipeline()
        try:
            with open_location(location) as source, closing(prefetch_items(source)) as frames:
                for frame in frames:
                    if get_snapshot:
                        pipeline.roster = get_snapshot()
                    yield summarize_result(location, pipeline.process(frame))
        except SourceError as error:
            yield error

    def merge_results(image_results: Iterable[Summary | SourceError | None]) -> Generator[Summary | SourceError]:
        for location, image_result in zip(sources, image_results, strict=True):
            yield from identify_frames(location) if image_result is None else [image_result]

    with map_in_processes(identify_image, sources) as image_results, closing(merge_results(image_results)) as results:
        yield results
