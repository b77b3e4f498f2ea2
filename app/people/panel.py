"""The people table beside the selected person's details, synchronized with the gallery."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QHideEvent, QImage, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QBoxLayout, QPushButton, QWidget

from eigenblock.app.people.details import SAMPLE_THUMBNAIL_SIZE, GalleryEdit, PersonDetails
from eigenblock.app.people.model import ExtraColumn, PeopleListing, PeopleModel
from eigenblock.app.people.table import PeopleTable
from eigenblock.app.rendering import theme
from eigenblock.app.rendering.thumbnails import render_thumbnail
from eigenblock.app.runtime.worker import Worker
from eigenblock.app.widgets.containers import Banner
from eigenblock.app.widgets.controls import create_button
from eigenblock.app.widgets.formatting import format_count
from eigenblock.app.widgets.layouts import create_column, create_row
from eigenblock.core.gallery.records import Person, Sample
lazy from eigenblock.core.gallery.store import Gallery
lazy from eigenblock.core.gallery.watcher import GalleryWatcher
lazy from eigenblock.core.kiosk.sample_approval import find_dependent_samples
lazy from eigenblock.core.methods import Method, load_method

POLL_INTERVAL_MS = 1000


class PeoplePanel(QWidget):
    """Accesses the gallery on a worker, and polls it only while visible."""

    gallery_changed = Signal()  # after an edit made in this panel

    def __init__(
        self, gallery: Gallery, extra_columns: Sequence[ExtraColumn] = (), method: Method | None = None
    ) -> None:
        """`method` compares a person's samples; by default, it is the learned method."""
        super().__init__()
        self._method = method
        self.worker = Worker()
        self._gallery = gallery
        load_listing = partial(PeopleListing.from_gallery, gallery, extra_columns)
        self._watcher = GalleryWatcher(gallery, load_listing, PeopleListing())
        self.table = PeopleTable(PeopleModel(gallery, self.worker, extra_columns))
        self.details = PersonDetails()
        self.banner = Banner()
        self._body_layout = create_row(self.table, self.details, spacing=theme.MARGIN)
        self._body_layout.setStretch(0, 1)
        self._body_layout.setStretch(1, 1)
        layout = create_column(self.banner, self._body_layout)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self._has_load_error = False
        self._poll_timer = QTimer(self, interval=POLL_INTERVAL_MS, singleShot=True)
        self._poll_timer.timeout.connect(self._poll_gallery)
        self.table.selection_changed.connect(self._show_selected_person)
        self.details.edit_requested.connect(self._apply_edit)
        self.details.dependents_requested.connect(self._find_dependent_samples)
        self.worker.error_occurred.connect(self._show_error)
        self.destroyed.connect(self.worker.shut_down)

    def add_action(self, text: str, action: Callable[[Person], object]) -> QPushButton:
        """Add a button that calls `action` with the selected person."""
        button = create_button(text, lambda: self.details.person and action(self.details.person))
        self.details.extra_buttons.insertWidget(self.details.extra_buttons.count() - 1, button)
        return button

    def reload_people(self) -> None:
        """Reload even if the revision is unchanged, since an extra column can change without it."""
        self._poll_gallery(force=True)

    def showEvent(self, event: QShowEvent) -> None:
        self.reload_people()

    def hideEvent(self, event: QHideEvent) -> None:
        self._poll_timer.stop()

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_portrait = self.height() > self.width()
        Direction = QBoxLayout.Direction
        self._body_layout.setDirection(Direction.TopToBottom if is_portrait else Direction.LeftToRight)

    def _poll_gallery(self, force: bool = False) -> None:
        watcher = self._watcher
        self.worker.submit_job(
            lambda: watcher.value if watcher.poll(force) else None, self._finish_poll, self._handle_load_error
        )

    def _finish_poll(self, listing: PeopleListing | None) -> None:
        """Display `listing`, which is None if the gallery is unchanged, and schedule the next poll."""
        if self._has_load_error:
            self._has_load_error = False
            self.banner.show_message("")
        if listing:
            person_count = format_count(len(listing.people), "person", "people")
            self.table.search_field.setPlaceholderText(f"Search {person_count}")
            self.table.show_listing(listing)
        if self.isVisible():
            self._poll_timer.start()

    def _handle_load_error(self, message: str) -> None:
        self._finish_poll(None)
        self._show_error(message)
        self._has_load_error = True

    def _show_error(self, message: str) -> None:
        self.banner.show_message(message, "error")

    def _show_selected_person(self) -> None:
        model, person = self.table.model, self.table.selected_person
        placeholder_text = "Choose someone to see their pictures." if model.items else "No name matches."
        self.details.show_person(person, placeholder_text if model.listing.people else "Nobody has been added yet.")
        if person:
            size = theme.scale_to_font(SAMPLE_THUMBNAIL_SIZE, self)
            self.worker.submit_job(
                lambda: self._load_samples(person, size), partial(self.details.show_samples, person.id)
            )

    def _load_samples(self, person: Person, thumbnail_size: int) -> list[tuple[Sample, QImage]]:
        if self.details.person is not person:  # the selection changed while this job was queued
            return []
        samples = self._gallery.list_samples(person.id)
        return [(sample, render_thumbnail(sample.crop, thumbnail_size)) for sample in samples]

    def _find_dependent_samples(self, sample_id: str) -> None:
        def list_dependent_ids(person_id: str) -> list[str]:
            samples = self._gallery.list_samples(person_id)
            return [sample.id for sample in find_dependent_samples(self._method or load_method(), samples, sample_id)]

        if person := self.details.person:
            self.worker.submit_job(
                lambda: list_dependent_ids(person.id), partial(self.details.prompt_remove_sample, sample_id)
            )

    def _apply_edit(self, edit: GalleryEdit) -> None:
        def commit_edit() -> None:
            with self._gallery.change() as transaction:
                edit(transaction)

        self.banner.show_message("")
        self.worker.submit_job(commit_edit, lambda _: self.gallery_changed.emit())
        self._poll_gallery()
