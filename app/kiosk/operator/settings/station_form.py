"""The Station section: the title, the logo, the PIN, and leaving the kiosk."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPixmap, QShowEvent

from eigenblock.app.kiosk.operator.context import ConsoleContext
from eigenblock.app.kiosk.operator.controls import AdaptivePage, create_labeled_row, create_text_field
from eigenblock.app.kiosk.operator.file_dialog import show_open_dialog
from eigenblock.app.rendering import theme
from eigenblock.app.widgets.controls import create_button, create_label
from eigenblock.app.widgets.layouts import STRETCH, create_column, create_row
from eigenblock.core.kiosk.logo import erase_logo, import_logo, load_logo
from eigenblock.core.kiosk.operator_pin import set_pin
from eigenblock.core.kiosk.settings import DEFAULT_TITLE, MAX_TITLE_LENGTH, KioskSettings, load_settings, save_settings

LOGO_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp")
LOGO_PREVIEW_SIZE = 200, 56


class StationForm(AdaptivePage):
    windowed_mode_requested = Signal()
    quit_requested = Signal()

    def __init__(self, context: ConsoleContext) -> None:
        super().__init__()
        self._context = context
        self.title_field = create_text_field("Title", context.flow_context.settings.title)
        self.title_field.setMaxLength(MAX_TITLE_LENGTH)
        self.title_field.editingFinished.connect(self._save_title)
        self.logo_label = create_label()
        self.logo_label.setAccessibleName("Logo")
        self.logo_label.setAlignment(Qt.AlignmentFlag.AlignRight)
        self._erase_logo_button = create_button("Erase logo", partial(self._set_logo, None), "danger")
        select_logo = partial(show_open_dialog, context, "Choose the logo", LOGO_SUFFIXES, self._set_logo)
        logo_buttons = create_row(create_button("Choose image", select_logo), self._erase_logo_button)
        self.adaptive_rows = [
            create_labeled_row("Title", "On the welcome screen", self.title_field),
            create_labeled_row("Logo", "On the visitors' screens", logo_buttons),
        ]
        button_row = create_row(
            create_button("Change PIN", self._prompt_for_pin),
            create_button("Leave full screen", self.windowed_mode_requested.emit),
            create_button("Quit", self.quit_requested.emit, "danger"),
        )
        services = context.services
        footer_label = create_label(f"Station {services.station}  ·  {services.gallery.label}", "caption", wrap=True)
        self.setLayout(
            create_column(*self.adaptive_rows, self.logo_label, STRETCH, footer_label, button_row, spacing=14)
        )

    def showEvent(self, event: QShowEvent) -> None:
        self._context.worker.submit_job(partial(load_settings, self._context.services), self._show_settings)
        self._reload_logo()

    def _reload_logo(self) -> None:
        self._context.worker.submit_job(partial(load_logo, self._context.services), self._show_logo)

    def _show_logo(self, png_data: bytes | None) -> None:
        pixmap = QPixmap()
        if png_data and pixmap.loadFromData(png_data):
            width, height = (theme.scale_to_font(size, self) for size in LOGO_PREVIEW_SIZE)
            pixmap = pixmap.scaled(
                width, height, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
            )
        self.logo_label.setPixmap(pixmap)
        self.logo_label.setVisible(bool(png_data))
        self._erase_logo_button.setEnabled(bool(png_data))

    def _set_logo(self, path: Path | None) -> None:
        services = self._context.services
        self._context.worker.submit_job(lambda: import_logo(services, path) if path else erase_logo(services))
        self._reload_logo()

    def _show_settings(self, settings: KioskSettings) -> None:
        if not self.title_field.isModified():
            self.title_field.setText(settings.title)

    def _save_title(self) -> None:
        if self.title_field.isModified():
            self.title_field.setModified(False)
            changes = KioskSettings(title=self.title_field.text().strip() or DEFAULT_TITLE)
            self._context.worker.submit_job(
                partial(save_settings, self._context.services, changes), self._show_settings
            )

    def _prompt_for_pin(self) -> None:
        show_prompt = partial(self._context.prompt_bar.show_prompt, is_secret=True)

        def prompt_for_confirmation(pin: str) -> None:
            show_prompt("The new PIN once more", "Change", partial(self._save_pin, pin))

        show_prompt("The new PIN, for every station of this gallery", "Next", prompt_for_confirmation)

    def _save_pin(self, pin: str, confirmation: str) -> None:
        context = self._context
        self._prompt_for_pin()  # stays visible for a retry unless the PIN is saved
        if pin == confirmation:
            context.worker.submit_job(
                partial(set_pin, context.services, pin), lambda _: context.prompt_bar.show_info("The PIN is changed.")
            )
        else:
            context.prompt_bar.show_error("The two differ. Please start again.")
