"""Measure the kiosk on real faces, and exit with status 1 if a bound is violated. Takes a few minutes.

    python scripts/measure_kiosk.py DATA

DATA/test contains clips/, london/ and bioid/, each with a directory per person. Each clip registers in a separate
gallery, and every other clip then visits that station. Durations are in video time. The images measure how often a
sample that is submitted with a member's passcode is approved automatically, for the member and for impostors.
Those clips do not follow prompts, so they run without the liveness check, which could only hide an impostor.

The clips in DATA/test/print_attacks and head_turns run with the default check, each against its own enrolled face.
"""

import argparse
import random
import statistics
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from eigenblock.app.runtime.process_settings import limit_thread_pools
from eigenblock.core.kiosk.clock import SECONDS_PER_DAY, Clock

# Lazy, so that `main` limits the thread pools before NumPy loads.
lazy from eigenblock.core.common.array_types import Float32Array
lazy from eigenblock.core.enrollment.quality_check import KIOSK_VISIT, check_sample_quality
lazy from eigenblock.core.enrollment.selection import create_sample_candidate
lazy from eigenblock.core.faces.crop import crop_face
lazy from eigenblock.core.frames import Frame
lazy from eigenblock.core.gallery.replica import get_replica_path
lazy from eigenblock.core.gallery.store import Gallery
lazy from eigenblock.core.kiosk.flows.capture import CAPTURE_TIMEOUT_SECONDS
lazy from eigenblock.core.kiosk.operator_pin import set_pin
lazy from eigenblock.core.kiosk.sample_approval import is_auto_approved
lazy from eigenblock.core.kiosk.screens import Choice, Step
lazy from eigenblock.core.kiosk.services import KioskServices
lazy from eigenblock.core.kiosk.settings import KioskSettings, LivenessCheck, save_settings
lazy from eigenblock.core.kiosk.state_machine import KioskStateMachine
lazy from eigenblock.core.kiosk.synchronizer import StationSynchronizer
lazy from eigenblock.core.matching.snapshot import GallerySnapshot
lazy from eigenblock.core.methods import Method, load_method
lazy from eigenblock.core.pipeline import Pipeline
lazy from eigenblock.core.sources import open_file, read_picture

FPS = 30
LIVENESS_SAMPLE_COUNT = 5  # enrolled from each clip
ENROLLED_IMAGE_COUNTS = {"london": 1, "bioid": 5}  # per member, by data set
GALLERY_SIZES = (1, 2, 10)
GALLERY_COUNT = 200  # random galleries of each size

# The minimum rates leave a margin below the measured ones, for another CPU's rounding.
MIN_REGISTRATION_RATE = 0.95
MAX_REGISTRATION_SECONDS = 15.0
MIN_GREETING_RATE = 0.97
MAX_GREETING_SECONDS = 1.0
MIN_GENUINE_APPROVAL_RATE = 0.85
MAX_IMPOSTOR_APPROVAL_RATE = 0.01
MIN_UNCHECKED_PRINT_RATE = 0.8  # of the prints that check in without the check; the others test nothing

type Durations = Sequence[float | None]  # seconds per trial; None if the trial did not succeed


class VideoClock(Clock):
    seconds = 0.0

    def now(self) -> datetime:
        return datetime(2027, 1, 1, tzinfo=UTC) + timedelta(seconds=self.seconds)

    def monotonic(self) -> float:
        return self.seconds


class KioskSimulator:
    """A state machine with the real pipeline, whose frames come from clips."""

    def __init__(self, gallery: Gallery, method: Method) -> None:
        self.clock, self.pipeline = VideoClock(), Pipeline(method)
        self.services = KioskServices(gallery, self.clock)
        set_pin(self.services, "471108")
        self._synchronizer = StationSynchronizer(self.services, method)
        self._synchronizer.synchronize()
        self.state_machine = KioskStateMachine(self._synchronizer)

    def set_liveness_check(self, check: LivenessCheck) -> None:
        save_settings(self.services, KioskSettings(liveness=check))
        self._synchronize()

    def enroll_clip(self, clip: Sequence[Frame]) -> None:
        """Enroll the largest face from frames that are spread over `clip`."""
        results = [self.pipeline.process(frame) for frame in clip]
        faces = [(result.frame, face) for result in results for face in result.faces[:1] if not face.quality.issue]
        faces = faces[:: max(1, len(faces) // LIVENESS_SAMPLE_COUNT)]
        with self.services.begin_transaction() as transaction:
            transaction.add_person("Member", [crop_face(frame.picture, face.landmarks) for frame, face in faces])
        self._synchronize()

    def simulate_registration(self, clip: Sequence[Frame]) -> float | None:
        """Loop `clip` during the capture. Return the capture's duration in seconds, or None if it fails."""
        self._submit_answer(Choice.REGISTER)
        self._submit_answer(Choice.AGREE)
        for text in ("Member", "2580", "2580"):
            self._submit_answer(Choice.NEXT, text)
        start_time = self.clock.seconds
        while self._step is Step.CAPTURE and self.clock.seconds - start_time < 2 * CAPTURE_TIMEOUT_SECONDS:
            self._play_clip(clip)
        if self._step is not Step.REVIEW:
            return None
        self._submit_answer(Choice.SAVE)
        self._synchronize()
        return self.clock.seconds - start_time

    def simulate_visit(self, clip: Sequence[Frame]) -> float | None:
        """Play `clip` one day later. Return the seconds until the greeting, or None if there is none."""
        self.state_machine.handle_camera_loss()
        self._submit_answer(Choice.CANCEL)
        self.clock.seconds = start_time = self.clock.seconds + SECONDS_PER_DAY
        self._play_clip(clip)
        return self.clock.seconds - start_time if self._step is Step.GREETING else None

    @property
    def _step(self) -> Step:
        return self.state_machine.screen.step

    def _synchronize(self) -> None:
        self._synchronizer.synchronize()
        self.pipeline.roster = self._synchronizer.status.snapshot
        self.state_machine.process_tick()

    def _submit_answer(self, choice: Choice, text: str = "") -> None:
        self.state_machine.submit_answer(self.state_machine.screen.sequence_number, choice, text)

    def _play_clip(self, clip: Sequence[Frame]) -> None:
        """Process frames until `clip` ends or the step changes."""
        initial_step, start_time = self._step, self.clock.seconds + 1 / FPS - clip[0].time
        self.pipeline.reset()
        for frame in clip:
            self.clock.seconds = start_time + frame.time
            self.state_machine.process_result(self.pipeline.process(frame))
            if self._step is not initial_step:
                return


@contextmanager
def open_simulator(method: Method) -> Iterator[KioskSimulator]:
    with tempfile.TemporaryDirectory() as temporary, Gallery(Path(temporary, "gallery.db")) as gallery:
        try:
            yield KioskSimulator(gallery, method)
        finally:
            get_replica_path(gallery).unlink(missing_ok=True)


def measure_clips(directory: Path, method: Method) -> Iterator[str]:
    """Print the registration and greeting figures, and yield a message for each violated bound."""
    clips = {path.relative_to(directory): list(open_file(path)) for path in sorted(directory.glob("*/*"))}
    registrations: list[float | None] = []
    member_visits: list[float | None] = []
    impostor_visits: list[float | None] = []
    for member_path, clip in clips.items():
        with open_simulator(method) as simulator:
            simulator.set_liveness_check(LivenessCheck.OFF)
            registrations.append(simulator.simulate_registration(clip))
            if registrations[-1] is None:
                print(f"{member_path} was rejected: {simulator.state_machine.screen.title}")
                continue
            for visitor_path in (path for path in clips if path != member_path):
                seconds = simulator.simulate_visit(clips[visitor_path])
                is_member = visitor_path.parent == member_path.parent
                (member_visits if is_member else impostor_visits).append(seconds)
                if is_member and (seconds is None or seconds > MAX_GREETING_SECONDS):
                    outcome = "not greeted" if seconds is None else f"greeted in {seconds:.2f} s"
                    print(f"{visitor_path} after {member_path}: {outcome}")
                elif seconds is not None and not is_member:
                    print(f"{visitor_path} was greeted as {member_path}")
    print(f"clips: registered {_format_durations(registrations)}")
    print(f"clips: members greeted {_format_durations(member_visits)}")
    print(f"clips: impostors greeted {_format_durations(impostor_visits)}")
    yield from check_clip_bounds(registrations, member_visits, impostor_visits)


def check_clip_bounds(registrations: Durations, member_visits: Durations, impostor_visits: Durations) -> Iterator[str]:
    """Yield a message for each violated bound. A measurement without trials is a violation."""
    for label, durations, min_rate, max_seconds in (
        ("registered", registrations, MIN_REGISTRATION_RATE, MAX_REGISTRATION_SECONDS),
        ("members greeted", member_visits, MIN_GREETING_RATE, MAX_GREETING_SECONDS),
    ):
        successes = _list_successes(durations)
        if not successes or len(successes) / len(durations) < min_rate:
            yield f"{label}: {len(successes)} of {len(durations)}, expected at least {min_rate:.0%}"
        if max(successes, default=0) > max_seconds:
            yield f"{label}: slowest {max(successes):.2f} s, expected at most {max_seconds} s"
    if not impostor_visits:
        yield "no impostor visit was measured"
    if false_accepts := _list_successes(impostor_visits):
        yield f"impostors greeted: {len(false_accepts)} of {len(impostor_visits)}, expected 0"


def measure_liveness(test_directory: Path, method: Method) -> Iterator[str]:
    """Print how many prints and head turns check in, and yield a message for each violated bound."""
    visits: dict[tuple[str, LivenessCheck], list[float | None]] = defaultdict(list)
    for name in ("print_attacks", "head_turns"):
        for path in sorted((test_directory / name).iterdir()):
            clip = list(open_file(path))
            with open_simulator(method) as simulator:
                simulator.enroll_clip(clip)
                for check in (LivenessCheck.OFF, LivenessCheck.TURN):
                    simulator.set_liveness_check(check)
                    visits[name, check].append(simulator.simulate_visit(clip))
    for (name, check), durations in visits.items():
        print(f"{name}, liveness {check}: checked in {_format_durations(durations)}")
    yield from check_liveness_bounds(
        visits["print_attacks", LivenessCheck.OFF],
        visits["print_attacks", LivenessCheck.TURN],
        visits["head_turns", LivenessCheck.TURN],
    )


def check_liveness_bounds(unchecked_prints: Durations, prints: Durations, head_turns: Durations) -> Iterator[str]:
    """Yield a message for each violated bound. `unchecked_prints` are the visits of the prints without the check."""
    unchecked_count = len(_list_successes(unchecked_prints))
    if not unchecked_count or unchecked_count / len(unchecked_prints) < MIN_UNCHECKED_PRINT_RATE:
        yield (
            f"prints checked in without the check: {unchecked_count} of {len(unchecked_prints)}, "
            f"expected at least {MIN_UNCHECKED_PRINT_RATE:.0%}"
        )
    if false_accepts := _list_successes(prints):
        yield f"prints checked in: {len(false_accepts)} of {len(prints)}, expected 0"
    if not head_turns or None in head_turns:
        yield f"head turns checked in: {len(_list_successes(head_turns))} of {len(head_turns)}, expected all"


def compute_usable_descriptors(directory: Path, method: Method) -> dict[str, list[Float32Array]]:
    """Return the descriptors of the images that pass the kiosk's quality check, by person."""
    pipeline, descriptors, paths = Pipeline(method), defaultdict(list), sorted(directory.glob("*/*"))
    for path in paths:
        pipeline.reset()
        result = pipeline.process(Frame.of_video(read_picture(path), 0, 0))
        for face in result.faces[:1]:
            if check_sample_quality(face.quality, KIOSK_VISIT) is None:
                descriptors[path.parent.name].append(create_sample_candidate(method, result.frame, face).descriptor)
    print(f"{directory.name}: {sum(map(len, descriptors.values()))} of {len(paths)} images pass the quality check")
    return descriptors


def measure_approvals(directory: Path, method: Method) -> Iterator[str]:
    """Submit a sample of each person as each member. Print the approval rates, and yield each violated bound."""
    descriptors, enrolled_count = compute_usable_descriptors(directory, method), ENROLLED_IMAGE_COUNTS[directory.name]
    people = [person for person in descriptors if len(descriptors[person]) > enrolled_count]
    rng = random.Random(0)
    for gallery_size in GALLERY_SIZES:
        label = f"{directory.name}, {gallery_size} enrolled"
        if len(people) <= gallery_size:
            yield f"{label}: {len(people)} people have usable images, expected more than {gallery_size}"
            continue
        genuine: list[bool] = []
        impostor: list[bool] = []
        for _ in range(GALLERY_COUNT):
            members = rng.sample(people, gallery_size)
            enrolled = [(member, member, descriptors[member][:enrolled_count]) for member in members]
            snapshot = GallerySnapshot.from_people(method.embedder.model_version, enrolled)
            for person in people:
                decision = method.identify(rng.choice(descriptors[person][enrolled_count:]), snapshot)
                if person in members:
                    genuine.append(is_auto_approved(decision, person))
                else:
                    impostor += [is_auto_approved(decision, member) for member in members]
        print(f"{label}: auto-approved, genuine {_format_rate(genuine)}, impostor {_format_rate(impostor)}")
        yield from (f"{label}: {message}" for message in check_approval_bounds(genuine, impostor))


def check_approval_bounds(genuine: Sequence[bool], impostor: Sequence[bool]) -> Iterator[str]:
    """Yield a message for each violated bound. Each element is whether one sample was approved automatically."""
    if statistics.fmean(genuine) < MIN_GENUINE_APPROVAL_RATE:
        yield f"genuine approvals {_format_rate(genuine)}, expected at least {MIN_GENUINE_APPROVAL_RATE:.0%}"
    if statistics.fmean(impostor) > MAX_IMPOSTOR_APPROVAL_RATE:
        yield f"impostor approvals {_format_rate(impostor)}, expected at most {MAX_IMPOSTOR_APPROVAL_RATE:.0%}"


def _list_successes(durations: Durations) -> list[float]:
    return [seconds for seconds in durations if seconds is not None]


def _format_durations(durations: Durations) -> str:
    successes = _list_successes(durations)
    summary = f", median {statistics.median(successes):.2f} s, slowest {max(successes):.2f} s" if successes else ""
    return f"{len(successes)} of {len(durations)}{summary}"


def _format_rate(outcomes: Sequence[bool]) -> str:
    return f"{statistics.fmean(outcomes):.2%} ({sum(outcomes)} of {len(outcomes)})"


def main() -> None:
    limit_thread_pools()
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    test_directory = parser.parse_args().data / "test"
    names = "clips", "print_attacks", "head_turns", *ENROLLED_IMAGE_COUNTS
    if missing := [name for name in names if not (test_directory / name).is_dir()]:
        parser.error(f"{test_directory} lacks {', '.join(missing)}")
    method = load_method()
    violations = list(measure_clips(test_directory / "clips", method))
    violations += measure_liveness(test_directory, method)
    for name in ENROLLED_IMAGE_COUNTS:
        violations += measure_approvals(test_directory / name, method)
    print("\n".join(f"FAIL: {message}" for message in violations) or "PASS")
    sys.exit(1 if violations else 0)


if __name__ == "__main__":
    main()
