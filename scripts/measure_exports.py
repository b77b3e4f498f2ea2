"""Measure the exports, backups and imports of a large SQLite gallery, and how long they delay a station's check-ins.

python scripts/measure_exports.py work/ [--members 1000]
"""

import argparse
import shutil
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from large_gallery import MEMBER_COUNT, prepare_gallery
from process_usage import measure_command

from eigenblock.core.gallery.store import Gallery

CHECK_IN_INTERVAL_SECONDS = 0.5


def measure_beside_station(gallery_path: Path, *arguments: object) -> None:
    """Run the command while this process logs check-ins, and print its usage and their latencies."""
    gallery, latencies = Gallery(gallery_path), []
    with gallery.change() as transaction:
        person = transaction.add_person("Visitor")
    with ThreadPoolExecutor(1) as executor:
        future = executor.submit(measure_command, *arguments, "--gallery", gallery_path)
        while not future.done():
            start_time = time.monotonic()
            with gallery.change() as transaction:
                transaction.add_check_in(person, "face", "Door")
            latencies.append(time.monotonic() - start_time)
            wait([future], CHECK_IN_INTERVAL_SECONDS)
    usage = future.result()
    print(
        f"{arguments[0]} {arguments[1]}: CPU {usage.cpu_seconds:.1f} s, wall {usage.wall_seconds:.1f} s, "
        f"{usage.peak_mebibytes:.0f} MiB; {len(latencies)} check-ins, median {statistics.median(latencies):.2f} s, "
        f"maximum {max(latencies):.2f} s",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work_directory", type=Path, help="for the generated gallery, which later runs reuse")
    parser.add_argument("--members", type=int, default=MEMBER_COUNT, help="each has 100 log entries")
    arguments = parser.parse_args()
    original_path = prepare_gallery(arguments.work_directory, arguments.members)
    with tempfile.TemporaryDirectory(dir=arguments.work_directory) as directory:
        gallery_path, archive_path = Path(shutil.copy(original_path, directory)), Path(directory, "archive.zip")
        measure_beside_station(gallery_path, "gallery", "export", archive_path)
        measure_beside_station(gallery_path, "checkins", "export", Path(directory, "log.csv"))
        measure_beside_station(gallery_path, "backups", "create")
        measure_beside_station(gallery_path, "people", "forget", "Member 0")  # rewrites that backup
        measure_beside_station(Path(directory, "target.db"), "gallery", "import", archive_path)


if __name__ == "__main__":
    main()
