"""A fake clock, synthetic faces, a visitor simulator, and the kiosk fixtures. Import the fixtures into a conftest."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta, timezone

import numpy as np
import pytest

from eigenblock.core.faces.head_pose import HeadPose
from eigenblock.core.faces.quality import FaceQuality
from eigenblock.core.frames import Frame
from eigenblock.core.gallery.schema import metadata
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.kiosk import passcodes, state_machine, synchronizer
from eigenblock.core.kiosk.check_ins import CheckInRequest, apply_check_in, list_check_ins
from eigenblock.core.kiosk.clock import Clock
from eigenblock.core.kiosk.errors import ValidationError
from eigenblock.core.kiosk.members import Consent, register_member
from eigenblock.core.kiosk.notices import get_current_notice
from eigenblock.core.kiosk.operator_pin import set_pin
from eigenblock.core.kiosk.sample_approval import submit_sample
from eigenblock.core.kiosk.screens import Choice, Step
from eigenblock.core.kiosk.services import KioskServices
from eigenblock.core.kiosk.state_machine import KioskStateMachine
from eigenblock.core.kiosk.synchronizer import POLL_INTERVAL_SECONDS, StationSynchronizer
from eigenblock.core.matching.decision import Decision
from eigenblock.core.results import Face, FrameResult
from support.gallery import LANDMARKS, PatchMethod, make_crop, make_texture
from support.waiting import TIMEOUT_SECONDS

PIN, PASSCODE = "471108", "2580"
STATION_NAME = "door"
START_TIME = datetime(2027, 3, 1, 9, 30, tzinfo=timezone(timedelta(hours=1)))
FRAME_SECONDS = 0.1001  # above 0.1, so that rounding never decides whether four intervals reach MIN_DWELL_SECONDS
GOOD_QUALITY = FaceQuality(
    eye_distance=30,
    yaw_degrees=0,
    roll_degrees=0,
    sharpness=0.5,
    contrast=0.1,
    clipped_fraction=0,
    quality_score=1,
    issue=None,
)


class FakeClock(Clock):
    def __init__(self, wall_time=START_TIME):
        self.wall_time, self.seconds = wall_time, 0.0

    def now(self):
        return self.wall_time

    def monotonic(self):
        return self.seconds

    def advance(self, seconds=0.0, **other_units):
        step = timedelta(seconds=seconds, **other_units)
        self.wall_time += step
        self.seconds += step.total_seconds()


@dataclass
class SyntheticFace:
    """The texture of `identity`, at (`left`, `top`) in the frame. `scale` applies to the landmarks only."""

    identity: int
    left: int = 112
    scale: float = 1.0
    quality: FaceQuality = GOOD_QUALITY
    track: int | None = None
    top: int = 70
    decision: Decision | None = None  # overrides the method's decision
    liveness_progress: float = 1.0
    head_pose: HeadPose = field(default_factory=HeadPose)


ADA, GRACE, IMPOSTOR = SyntheticFace(1), SyntheticFace(2), SyntheticFace(7)


def register_test_member(services, name, identity=None, passcode=PASSCODE):
    """Register a member without the flow, with two samples if `identity` is given."""
    crops = [] if identity is None else [make_crop(identity, sample_index) for sample_index in range(2)]
    consent = Consent(get_current_notice(services), services.clock.now().timestamp())
    return register_member(services, consent, name, passcode, crops).person


def record_check_in(services, person_id, method, cooldown_minutes):
    """Record a check-in without a station's failover."""
    with services.begin_transaction() as transaction:
        return apply_check_in(transaction, services.station, CheckInRequest(person_id, method, cooldown_minutes))


def submit_test_sample(services, person, crop):
    method = PatchMethod()
    return submit_sample(services, person.id, crop, method, services.gallery.roster(method))


def get_validation_message(function, *arguments, **keywords):
    """Assert that the call raises `ValidationError`, and return the message."""
    with pytest.raises(ValidationError) as caught:
        function(*arguments, **keywords)
    return str(caught.value)


def dump_all_tables(gallery):
    """Return the set of rows of each table by name, except the descriptor cache and the header."""
    tables = [table for table in metadata.sorted_tables if table.name not in ("descriptors", "eigenblock")]
    with gallery.read() as repositories:
        return {table.name: set(repositories.connection.execute(table.select())) for table in tables}


class VisitorSimulator:
    """Drives a state machine with answers and synthetic frames. The input methods return the resulting screen."""

    def __init__(self, services):
        self.services, self.method = services, PatchMethod()
        self.synchronizer = StationSynchronizer(services, self.method)
        self.reload_snapshot()
        self.state_machine = KioskStateMachine(self.synchronizer)
        self._frame_index = 0

    @property
    def screen(self):
        return self.state_machine.screen

    @property
    def snapshot(self):
        return self.synchronizer.status.snapshot

    def reload_snapshot(self):
        self.synchronizer.synchronize()
        self._last_poll_time = self.services.clock.monotonic()

    def select_choice(self, choice, text=""):
        assert choice in (*self.screen.choices, Choice.CANCEL), self.screen
        self.state_machine.submit_answer(self.screen.sequence_number, choice, text)
        return self.screen

    def enter_text(self, *texts):
        for text in texts:
            self.select_choice(Choice.NEXT, text)
        return self.screen

    def show_faces(self, *faces, seconds=1.0, until=None):
        for _ in range(round(seconds / FRAME_SECONDS)):
            self.services.clock.advance(FRAME_SECONDS)
            self.state_machine.process_result(self._build_result(faces))
            self._process_tick()
            if self.screen.step is until:
                break
        return self.screen

    def advance_time(self, seconds):
        self.services.clock.advance(seconds)
        self._process_tick()
        return self.screen

    def start_registration(self, name="Ada", passcode=PASSCODE, consent=Choice.AGREE):
        self.select_choice(Choice.REGISTER)
        self.select_choice(consent)
        if self.enter_text(name).step is Step.RECORD:
            self.select_choice(Choice.NEW)
        return self.enter_text(passcode, passcode)

    def complete_registration(self, name, identity, passcode=PASSCODE):
        self.start_registration(name, passcode)
        self.show_faces(SyntheticFace(identity), seconds=10, until=Step.REVIEW)
        self.select_choice(Choice.SAVE)
        self.reload_snapshot()
        return self.screen

    def check_in_by_passcode(self, name, passcode=PASSCODE, face=None):
        self.select_choice(Choice.USE_PASSCODE)
        self.enter_text(name)
        if face:
            self.show_faces(face, seconds=0.5)
        return self.enter_text(passcode)

    def _process_tick(self):
        if self.services.clock.monotonic() - self._last_poll_time >= POLL_INTERVAL_SECONDS:
            self.reload_snapshot()
        self.state_machine.process_tick()

    def _build_result(self, synthetic_faces):
        self._frame_index += 1
        image, faces = np.full((240, 320), 128, np.uint8), []
        for face in synthetic_faces:
            texture = make_texture(face.identity, self._frame_index + 10)
            image[face.top : face.top + 96, face.left : face.left + 96] = texture
            landmarks = (LANDMARKS * face.scale + (face.left, face.top)).astype(np.float32)
            # Scaled landmarks are not aligned with the texture, so those faces use the identity's first sample.
            descriptor_input = (image, landmarks) if face.scale == 1 else (make_texture(face.identity), LANDMARKS)
            descriptor = self.method.embedder.compute_descriptor(*descriptor_input)
            decision = face.decision or self.method.identify(descriptor, self.snapshot)
            quality = replace(face.quality, eye_distance=30 * face.scale)
            track = face.track or face.identity + 1
            motion = {"head_pose": face.head_pose, "liveness_progress": face.liveness_progress}
            faces.append(Face(landmarks, track, quality, descriptor, decision, None, **motion))
        frame = Frame.of_video(image, self._frame_index, self.services.clock.monotonic())
        return FrameResult(frame, tuple(faces), None, {})


def list_todays_check_ins(visitor):
    today = visitor.services.clock.now().date()
    return [(check_in.name, check_in.method) for check_in in list_check_ins(visitor.services.gallery, today)]


def create_services(gallery, events):
    """Return services with a fake clock. The JSON record of each event of `gallery` is appended to `events`."""
    gallery.events.subscribe(lambda event: events.append(event.to_record(STATION_NAME)))
    return KioskServices(gallery, FakeClock(), STATION_NAME)


@pytest.fixture(autouse=True)
def fast_passcode_hashing(monkeypatch):
    monkeypatch.setattr(passcodes, "SCRYPT_COST", 16)


@pytest.fixture(autouse=True)
def long_database_timeouts(monkeypatch):
    """Keep a slow disk or server from taking a station offline."""
    monkeypatch.setattr(state_machine, "VISITOR_TIMEOUT_SECONDS", TIMEOUT_SECONDS)
    monkeypatch.setattr(synchronizer, "POLL_TIMEOUT_SECONDS", TIMEOUT_SECONDS)


@pytest.fixture
def events():
    return []


@pytest.fixture
def services(gallery, events):
    """Services on an empty gallery of each database backend."""
    return create_services(gallery, events)


@pytest.fixture
def sqlite_services(tmp_path, events):
    """Services on a SQLite gallery that has a PIN and the default notice."""
    with Gallery(tmp_path / "station" / "gallery.db") as gallery:
        services = create_services(gallery, events)
        set_pin(services, PIN)
        get_current_notice(services)
        yield services


@pytest.fixture
def visitor(sqlite_services):
    return VisitorSimulator(sqlite_services)
