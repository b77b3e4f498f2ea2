"""The prompts of the liveness check."""

from dataclasses import replace

from eigenblock.core.faces.crop import FaceCrop
from eigenblock.core.kiosk.context import FlowContext
from eigenblock.core.kiosk.liveness import LivenessPrompt
from eigenblock.core.kiosk.screens import Answer, Choice, Flow, Screen, Step, TurnCue
from eigenblock.core.kiosk.text import Text

CAPTURE_SCREEN = Screen(
    Step.CAPTURE, "", Text("This shows that you are here in person."), (Choice.NO_THANKS,), 20, True
)
TITLE_BY_CUE = {
    TurnCue.SIDE_TO_SIDE: Text("Turn your head left and right"),
    TurnCue.CENTER: Text("Look at the camera"),
    TurnCue.LEFT: Text("Turn to your left"),
    TurnCue.RIGHT: Text("Turn to your right"),
    TurnCue.UP: Text("Look up"),
    TurnCue.DOWN: Text("Look down"),
}


def apply_liveness_prompt(screen: Screen, prompt: LivenessPrompt) -> Screen:
    return replace(screen, title=TITLE_BY_CUE[prompt.cue], cue=prompt.cue, progress=prompt.progress)


def capture_live_face(context: FlowContext) -> Flow[FaceCrop | None]:
    """Prompt until there is a crop of a live face. Return None if the visitor declines or fails the check."""
    presence = context.presence
    while (crop := presence.crop_best_face()) is None:
        is_satisfied = presence.liveness.is_satisfied
        prompt = LivenessPrompt(TurnCue.CENTER, 1.0) if is_satisfied else presence.liveness.request_prompt()
        if prompt is None or isinstance((yield apply_liveness_prompt(CAPTURE_SCREEN, prompt)), Answer):
            return None
    return crop
