"""Print the CPU time and peak memory of commands and API calls, at a typical input size and at ten times that size.

    python scripts/measure_commands.py lfw/ work/ [--rows REGEX] [--scales 1 10]

lfw/ has one subdirectory of small images per person, with 1,000 images per unit of scale. The other inputs are
generated in work/ on first use, and later runs reuse them. Each figure is one run, including the start-up.
"""

import argparse
import math
import re
import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from large_gallery import prepare_gallery
from process_usage import Usage, measure_command, measure_program

from eigenblock.core.common.array_types import UInt8Array
from eigenblock.core.gallery import schema
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.sources import list_files, read_picture

# The typical sizes.
IMAGE_COUNT, MEMBER_COUNT, FRAME_COUNT, PHOTO_WIDTH, CROWD_FACE_COUNT = 1000, 1000, 300, 4000, 20
VIDEO_SIZE, FRAMES_PER_SCENE = (1280, 720), 150
API_PROGRAM = """
import sys
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.pipeline import Pipeline
from eigenblock.core.sources import open_source
pipeline = Pipeline()
pipeline.roster = Gallery(sys.argv[2]).roster(pipeline.method)
with open_source(sys.argv[1]) as source:
    for frame in source:
        pipeline.process(frame)
"""


@dataclass
class Inputs:
    """The inputs at `scale` times the typical size. Each file is generated on first use."""

    image_paths: Sequence[Path]
    work_directory: Path
    output_directory: Path
    scale: int

    @cached_property
    def faces(self) -> list[UInt8Array]:
        return [read_picture(path) for path in self.image_paths[:: len(self.image_paths) // 200]]

    @property
    def gallery(self) -> Path:
        return prepare_gallery(self.work_directory, MEMBER_COUNT * self.scale)

    @property
    def typical_gallery(self) -> Path:
        return prepare_gallery(self.work_directory, MEMBER_COUNT)

    @property
    def people_directory(self) -> Path:
        return self._prepare_input("people", self._link_images)

    @property
    def video(self) -> Path:
        return self._prepare_input("video.mp4", self._write_video)

    @property
    def photo(self) -> Path:
        return self._prepare_input("photo.jpg", lambda path: self._write_photo(path, 10, PHOTO_WIDTH * self.scale**0.5))

    @property
    def crowd_photo(self) -> Path:
        face_count = CROWD_FACE_COUNT * self.scale
        return self._prepare_input("crowd.jpg", lambda path: self._write_photo(path, face_count, PHOTO_WIDTH))

    @property
    def member_list(self) -> Path:
        text = "Name,ID\n" + "".join(f"Guest {index},{index}\n" for index in range(MEMBER_COUNT * self.scale))
        return self._prepare_input("members.csv", lambda path: path.write_text(text))

    def copy_gallery(self, *, keep_descriptors: bool = True) -> Path:
        path = Path(shutil.copy(self.gallery, self.output_directory))
        if not keep_descriptors:
            with Gallery(path) as gallery, gallery.change() as transaction:
                transaction.connection.execute(schema.descriptors.delete())
        return path

    def _prepare_input(self, name: str, write: Callable[[Path], object]) -> Path:
        path = self.work_directory / f"{self.scale}x-{name}"
        if not path.exists():
            write(self.output_directory / name)  # so that an interrupted run leaves no partial input
            (self.output_directory / name).rename(path)
        return path

    def _link_images(self, directory: Path) -> None:
        for path in self.image_paths[: IMAGE_COUNT * self.scale]:
            (directory / path.parent.name).mkdir(parents=True, exist_ok=True)
            (directory / path.parent.name / path.name).symlink_to(path.resolve())

    def _write_photo(self, path: Path, face_count: int, width: float) -> None:
        cv2.imwrite(str(path), create_face_grid(self.faces[:face_count], int(width), int(width * 3 / 4)))

    def _write_video(self, path: Path) -> None:
        """Two faces move down, and are replaced every five seconds."""
        writer = cv2.VideoWriter(str(path), cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*"mp4v"), 30, VIDEO_SIZE)
        for scene_index in range(FRAME_COUNT * self.scale // FRAMES_PER_SCENE):
            image = create_face_grid(self.faces[2 * scene_index :][:2], *VIDEO_SIZE)
            for offset in range(FRAMES_PER_SCENE):
                writer.write(np.roll(image, offset, axis=0))
        writer.release()


def create_face_grid(faces: Sequence[UInt8Array], width: int, height: int) -> UInt8Array:
    """Return a (height, width, 3) BGR image with `faces` in a grid."""
    column_count = math.ceil(math.sqrt(len(faces) * width / height))
    side = min(width // column_count, height // math.ceil(len(faces) / column_count))
    image = np.full((height, width, 3), 110, np.uint8)
    for index, face in enumerate(faces):
        top, left = side * (index // column_count), side * (index % column_count)
        image[top : top + side, left : left + side] = np.atleast_3d(cv2.resize(face, (side, side)))
    return image


def list_rows(inputs: Inputs) -> dict[str, Callable[[], Usage]]:
    """Return each measurement by its label, which states the typical size."""
    output_directory, image_path = inputs.output_directory, inputs.image_paths[0]

    def identify_source(*arguments: object) -> Usage:
        return measure_command("identify", *arguments, "--gallery", inputs.typical_gallery)

    def query_gallery(*arguments: object) -> Usage:
        return measure_command(*arguments, "--gallery", inputs.gallery)

    images, frames = f"{IMAGE_COUNT:,} images", f"{FRAME_COUNT} frames of 720p"
    people, entries = f"{MEMBER_COUNT:,} people", f"{100 * MEMBER_COUNT:,} entries"
    return {
        f"enroll --folder, {images}": lambda: measure_command(
            "enroll", "--folder", inputs.people_directory, "--gallery", output_directory / "enrolled.db"
        ),
        f"evaluate --report, {images}": lambda: measure_command(
            "evaluate", inputs.people_directory, "--report", output_directory / "report.html"
        ),
        f"identify, {images}": lambda: identify_source(inputs.people_directory),
        f"Pipeline.process, {images}": lambda: measure_program(
            API_PROGRAM, inputs.people_directory, inputs.typical_gallery
        ),
        f"identify, {frames}": lambda: identify_source(inputs.video),
        f"identify --annotate --as-video, {frames}": lambda: identify_source(
            inputs.video, "--annotate", output_directory / "annotated", "--as-video"
        ),
        f"identify --annotate, {frames}": lambda: identify_source(inputs.video, "--annotate", output_directory),
        "identify, a JPEG of 12 megapixels": lambda: identify_source(inputs.photo),
        f"identify, a JPEG with {CROWD_FACE_COUNT} faces": lambda: identify_source(inputs.crowd_photo),
        f"identify one image, {people}": lambda: query_gallery("identify", image_path),
        f"identify one image after a model change, {people}": lambda: measure_command(
            "identify", image_path, "--gallery", inputs.copy_gallery(keep_descriptors=False)
        ),
        f"inspect --out, {people}": lambda: query_gallery("inspect", image_path, "--out", output_directory / "panels"),
        f"people list, {people}": lambda: query_gallery("people", "list"),
        f"people duplicates, {people}": lambda: query_gallery("people", "duplicates"),
        f"people import, {people}": lambda: measure_command(
            "people", "import", inputs.member_list, "--gallery", inputs.copy_gallery()
        ),
        f"checkins list, {entries}": lambda: query_gallery("checkins", "list"),
        f"checkins list --json, {entries}": lambda: query_gallery("checkins", "list", "--json"),
        f"attendance here, {entries}": lambda: query_gallery("attendance", "here"),
        f"attendance hours, {entries}": lambda: query_gallery("attendance", "hours"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("people_directory", type=Path, help="a directory with one subdirectory per person")
    parser.add_argument("work_directory", type=Path, help="for the generated inputs")
    parser.add_argument("--rows", type=re.compile, default="", metavar="REGEX", help="only the rows with such a label")
    parser.add_argument("--scales", type=int, nargs="+", choices=range(1, 11), default=[1, 10], metavar="SCALE")
    arguments = parser.parse_args()
    image_paths, required_count = list_files(arguments.people_directory), IMAGE_COUNT * max(arguments.scales)
    if len(image_paths) < required_count:
        parser.error(f"people_directory must contain at least {required_count:,} images, but has {len(image_paths):,}")
    arguments.work_directory.mkdir(parents=True, exist_ok=True)
    for scale in arguments.scales:
        with tempfile.TemporaryDirectory(dir=arguments.work_directory) as output_directory:
            inputs = Inputs(image_paths, arguments.work_directory, Path(output_directory), scale)
            measure_command("identify", image_paths[0], "--gallery", inputs.typical_gallery)  # fills numba's cache
            for label, measure in list_rows(inputs).items():
                if arguments.rows.search(label):
                    usage = measure()
                    print(
                        f"{scale:2}x {label:55} CPU {usage.cpu_seconds:6.1f} s, wall {usage.wall_seconds:6.1f} s, "
                        f"{usage.peak_mebibytes:5.0f} MiB",
                        flush=True,
                    )


if __name__ == "__main__":
    main()
