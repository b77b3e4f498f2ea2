"""Regenerate docs/images from the bundled photos, by operating the real windows. Needs no screen or camera.

Run it on an idle machine, since the demo's screenshot shows the measured timings.
"""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PIL import Image, ImageOps, ImageQt
from PySide6.QtCore import QDeadlineTimer, QEventLoop, QSize, QTimer
from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtWidgets import QAbstractButton, QWidget

from eigenblock.app.inspector.export import export_scene
from eigenblock.app.inspector.window import ALL_PANELS, InspectorWindow
from eigenblock.app.kiosk.window import KioskWindow
from eigenblock.app.live.controller import LiveController
from eigenblock.app.live.settings import WindowSettings
from eigenblock.app.live.window import LiveWindow
from eigenblock.app.rendering import theme
from eigenblock.app.runtime.process_settings import disable_automatic_garbage_collection
from eigenblock.app.runtime.startup import start_qt
from eigenblock.core import FaceRecognizer
from eigenblock.core.common.array_types import UInt8Array
from eigenblock.core.demo.source import IMPOSTOR_CARD_INDICES, DemoSource
from eigenblock.core.frames import Frame
from eigenblock.core.gallery.replica import get_replica_path
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.inspection.scene import Scene
from eigenblock.core.kiosk.membership.importing import apply_import, preview_import
from eigenblock.core.kiosk.membership.spreadsheet import read_member_list
from eigenblock.core.kiosk.operator_pin import set_pin
from eigenblock.core.kiosk.screens import Choice, Step
from eigenblock.core.kiosk.services import KioskServices
from eigenblock.core.kiosk.settings import KioskSettings, save_settings
from eigenblock.core.methods import MethodName, MethodSpec
from eigenblock.core.methods.paper_parameters import PaperParameters
from eigenblock.core.sources import Source, open_source, read_picture
from eigenblock.resources import RESOURCE_DIRECTORY

OUTPUT_DIRECTORY = Path(__file__).parents[1] / "docs" / "images"
PHOTO_PATH = RESOURCE_DIRECTORY / "pictures" / "grace_hopper.jpg"
ASTRONAUT_PATH = RESOURCE_DIRECTORY / "pictures" / "astronaut.jpg"
ORL_DIRECTORY = RESOURCE_DIRECTORY / "pictures" / "orl"
LIVE_WINDOW_SIZE, INSPECTOR_SIZE = QSize(1280, 720), QSize(1400, 790)
DEMO_SECONDS = 8.5  # four faces are in view, among them the impostor's
PIN, PASSCODE = "471108", "2580"
WEBP_QUALITY = 85
TIMEOUT_MS = 120_000


class PhotoSource(Source):
    """An endless video of `image`."""

    name, fps = "Photo", 10.0

    def __init__(self, image: UInt8Array) -> None:
        self.image, self._index = image, -1

    def read(self) -> Frame:
        self._index += 1
        return Frame.of_video(self.image, self._index, self._index / self.fps)


def process_events(duration_ms: int) -> None:
    event_loop = QEventLoop()
    QTimer.singleShot(duration_ms, event_loop.quit)
    event_loop.exec()


def wait_until(condition: Callable[[], object]) -> None:
    deadline = QDeadlineTimer(TIMEOUT_MS)
    while not condition():
        if deadline.hasExpired():
            raise TimeoutError(f"The window did not reach the expected state within {TIMEOUT_MS} ms.")
        process_events(20)


def click_buttons(window: QWidget, *texts: str) -> None:
    for text in texts:
        process_events(20)  # shows the widgets that the previous action created
        buttons = window.findChildren(QAbstractButton)
        next(button for button in buttons if button.isVisible() and button.text() == text).click()


def grab_window(window: QWidget) -> QPixmap:
    process_events(400)  # applies pending layout changes and the results of background jobs
    return window.grab()


def save_image(image: QPixmap | Image.Image, name: str) -> None:
    image = ImageQt.fromqpixmap(image) if isinstance(image, QPixmap) else image
    image.convert("RGB").save(OUTPUT_DIRECTORY / f"{name}.webp", quality=WEBP_QUALITY)


def render_live_window(work_directory: Path) -> None:
    window, source = LiveWindow(WindowSettings(None)), DemoSource()
    window.resize(LIVE_WINDOW_SIZE)
    window.show()
    controller = LiveController(window, Gallery(work_directory / "live.db"), source)
    wait_until(lambda: (result := window.view.result) and result.faces and result.frame.time >= DEMO_SECONDS)
    window.toolbar.pause_button.click()
    save_image(grab_window(window), "demo")
    click_buttons(window, "Tour", "Votes")
    save_image(grab_window(window), "tour")
    click_buttons(window, "Inspector")
    inspector = controller.inspector
    assert inspector
    inspector.resize(INSPECTOR_SIZE)
    click_buttons(inspector, "Identity", "Classes")
    session, impostor_position = inspector.session, source.get_card_pose(IMPOSTOR_CARD_INDICES[0], DEMO_SECONDS)[:2]
    session.set_request(replace(session.request, face_position=impostor_position))
    wait_until(lambda: session.scene and session.scene.inspection.identity)
    save_image(grab_window(inspector), "inspector-demo")
    window.close()


def submit_answers(window: KioskWindow, *answers: Choice | str) -> None:
    for answer in answers:
        sequence_number = window.current_screen.sequence_number
        window.submit_answer(*((answer, "") if isinstance(answer, Choice) else (Choice.NEXT, answer)))
        wait_until(lambda: window.current_screen.sequence_number != sequence_number)  # noqa: B023


def open_operator_page(window: KioskWindow, tab_title: str, section_title: str) -> None:
    submit_answers(window, Choice.OPERATOR, PIN)
    assert window.console
    tab_bar = window.console.tab_bar
    tab_bar.setCurrentIndex([tab_bar.tabText(index) for index in range(tab_bar.count())].index(tab_title))
    click_buttons(window, section_title)


def create_station(gallery: Gallery, member_list_path: Path) -> KioskServices:
    """Return the tutorial's station, with its imported member."""
    member_list_path.write_text(f'Name,Member ID,Photo\nGrace Hopper,001,"{PHOTO_PATH}"\n', "utf-8")
    plan = preview_import(gallery, read_member_list(member_list_path))
    with gallery.change() as transaction:
        apply_import(transaction, plan)
    services = KioskServices(gallery, station="door")
    set_pin(services, PIN)
    save_settings(services, KioskSettings(in_and_out=True))
    return services


def render_kiosk(work_directory: Path) -> None:
    with Gallery(work_directory / "kiosk.db") as gallery:
        source = PhotoSource(read_picture(PHOTO_PATH))
        window = KioskWindow(create_station(gallery, work_directory / "members.csv"), source, full_screen=False)
        window.show()
        wait_until(lambda: window.current_screen.cue)
        save_image(grab_window(window), "kiosk-liveness")
        open_operator_page(window, "Settings", "Camera")
        click_buttons(window, "Off")
        save_image(grab_window(window), "kiosk-settings")
        click_buttons(window, "Lock")
        wait_until(lambda: window.current_screen.step is Step.GREETING)
        save_image(grab_window(window), "kiosk-greeting")
        source.image = read_picture(ASTRONAUT_PATH)[:300, 74:374].copy()
        submit_answers(window, Choice.DONE, Choice.REGISTER, Choice.AGREE, "Eileen Collins", PASSCODE, PASSCODE)
        wait_until(lambda: (window.current_screen.progress or 0) > 0.5)
        save_image(grab_window(window), "kiosk-register")
        wait_until(lambda: window.current_screen.step is Step.REVIEW)
        submit_answers(window, Choice.SAVE, Choice.DONE)
        open_operator_page(window, "Attendance", "Log")
        save_image(grab_window(window), "kiosk-log")
        window.close()
        get_replica_path(gallery).unlink()


def enroll_examples(recognizer: FaceRecognizer) -> None:
    """The photo is enrolled mirrored, so that its match is not with itself."""
    with Image.open(PHOTO_PATH) as photo:
        recognizer.enroll("Grace Hopper", ImageOps.mirror(photo))
    for subject in "s05", "s10", "s35":
        recognizer.enroll(f"Subject {subject[1:]}", *sorted((ORL_DIRECTORY / subject).iterdir())[:3])


def save_panels(window: InspectorWindow, work_directory: Path) -> None:
    window.panel_selector.buttons[ALL_PANELS].click()
    wait_until(lambda: window.session.scene and window.session.scene.inspection.identity)
    assert window.session.scene
    for path in export_scene(Scene(window.session.scene.inspection), work_directory):
        if path.suffix == ".png":
            with Image.open(path) as image:
                save_image(image, f"inspector-{path.stem}")


def save_experiment(window: InspectorWindow) -> None:
    window.experiment_button.click()
    window.session.set_parameters(PaperParameters(peak_threshold=0.06, band_weights=(1.0, 2.0, 0.0, 1.0, 1.0)))
    dialog = window.parameter_editor.compare_with_defaults(ORL_DIRECTORY)
    wait_until(lambda: "strictness" in dialog.status_label.text() and not window.session.is_scene_stale)
    image, dialog_rect = grab_window(window), dialog.rect()
    dialog_rect.moveBottomLeft(window.parameter_editor.geometry().bottomRight())
    dialog_rect.translate(2 * theme.MARGIN, -theme.MARGIN)
    with QPainter(image) as painter:  # an offscreen dialog has no window frame
        painter.fillRect(dialog_rect.adjusted(-2, -2, 2, 2), theme.FAINT)
        painter.drawPixmap(dialog_rect, dialog.grab())
    save_image(image, "inspector-experiment")


def render_inspector(work_directory: Path) -> None:
    recognizer = FaceRecognizer(work_directory / "inspector.db")
    with recognizer.gallery as gallery:
        enroll_examples(recognizer)
        window = InspectorWindow(MethodSpec(MethodName.PAPER), gallery)
        window.resize(INSPECTOR_SIZE)
        window.show()
        window.open_source(open_source(PHOTO_PATH))
        wait_until(lambda: window.session.scene)
        save_image(grab_window(window), "inspector")
        save_panels(window, work_directory)
        save_experiment(window)
        window.close()


def main() -> None:
    start_qt(offscreen=True)
    disable_automatic_garbage_collection()  # a worker thread must not destroy a closed window
    for render_images in render_live_window, render_kiosk, render_inspector:
        with tempfile.TemporaryDirectory() as directory:
            render_images(Path(directory))


if __name__ == "__main__":
    main()
