"""The state machine's output and input. A flow is a generator that yields a `Screen` and receives a `FlowInput`."""

from collections.abc import Generator
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

from eigenblock.core.faces.crop import FaceCrop
from eigenblock.core.results import FrameResult


class Step(Enum):
    WELCOME = auto()
    GREETING = auto()
    NOTICE = auto()
    NAME = auto()
    PASSCODE = auto()
    REPEAT = auto()
    CAPTURE = auto()
    INTERRUPTED = auto()
    REVIEW = auto()
    OFFER = auto()
    RECORD = auto()
    CLAIM_CODE = auto()
    ERASE = auto()
    MESSAGE = auto()
    FIRST_PIN = auto()
    PIN = auto()
    OPERATOR = auto()
    OUT_OF_SERVICE = auto()


class Choice(StrEnum):
    """The value is the button's English text."""

    REGISTER = "Register"
    USE_PASSCODE = "Use my code"
    USE_CLAIM_CODE = "One-time code"  # starts its flow from any screen that offers it
    FORGET_ME = "Forget me"  # published notices cite this label
    OPERATOR = "Operator"
    AGREE = "I agree"
    NO_FACE = "Register without a face"
    NEXT = "Next"
    BACK = "Back"
    RETRY = "Try again"
    SAVE = "Save"
    ADD_FACE = "Use my face next time"
    KEEP = "Keep this picture"
    NO_THANKS = "No, thanks"
    CLAIM = "Finish registering"
    MY_RECORD = "Yes, it is mine"
    NEW = "No, I am new"
    CHECK_IN = "Check in instead"
    CHECK_OUT = "Check out instead"
    WITHDRAW_FACE = "Erase only my face"
    ERASE = "Erase everything"
    NOT_ME = "That\u2019s not me"
    DONE = "Done"
    CANCEL = "Cancel"  # ends any flow, even if it is not in `Screen.choices`


class InputType(Enum):
    NAME = auto()
    DIGITS = auto()


class Severity(Enum):
    INFO = auto()
    SUCCESS = auto()
    WARNING = auto()


class TurnCue(Enum):
    """The head movement that the camera preview animates. Left and right are the visitor's."""

    SIDE_TO_SIDE = auto()
    CENTER = auto()
    LEFT = auto()
    RIGHT = auto()
    UP = auto()
    DOWN = auto()


@dataclass(frozen=True)
class Screen:
    step: Step
    title: str
    detail: str = ""
    choices: tuple[Choice, ...] = ()  # the default choice is first
    timeout_seconds: float = 30.0  # idle time after which the flow is cancelled
    shows_camera: bool = False  # if True, the flow also receives each `FrameResult`
    severity: Severity = Severity.INFO
    input_type: InputType | None = None
    initial_text: str = ""  # of the input field
    error_message: str = ""
    progress: float | None = None  # 0 to 1
    rebuild_percent: int | None = None  # while descriptors are rebuilt, and no face can be identified
    cue: TurnCue | None = None
    crop: FaceCrop | None = None
    waits_for_visitor: bool = False  # if True, the idle time does not count while the same visitor is in view
    countdown_seconds: int | None = None  # until the timeout; the state machine sets it
    sequence_number: int = field(default=0, compare=False)  # the state machine increments it for each new prompt


@dataclass(frozen=True)
class Answer:
    choice: Choice
    text: str = ""


type FlowInput = Answer | FrameResult | None  # None is a tick while the camera is lost
type Flow[T] = Generator[Screen, FlowInput, T]
