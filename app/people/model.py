"""A table model of the gallery's people that loads thumbnails only for visible rows."""

from collections import OrderedDict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Self

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QImage

from eigenblock.app.rendering.thumbnails import render_thumbnail, to_qicon
from eigenblock.app.runtime.worker import Worker
from eigenblock.app.widgets.table import ModelIndex, TableModel, find_matching_rows
from eigenblock.core.common.text import get_search_key
from eigenblock.core.gallery.records import Person
from eigenblock.core.kiosk.namesakes import mark_namesakes
lazy from eigenblock.core.gallery.store import Gallery

THUMBNAIL_SIZE = 40
ICON_ASPECT_RATIO = 1.15  # includes the padding before the name, which Qt does not scale with the font
MAX_CACHED_ICONS = 300


@dataclass(frozen=True)
class ExtraColumn:
    title: str
    load_values: Callable[[], Mapping[str, str]]  # returns the cell text by person id; runs on the worker


@dataclass(frozen=True)
class PeopleListing:
    """The gallery's people at one revision, which is None before the first load."""

    revision: int | None = None
    people: Sequence[Person] = ()
    search_keys: Sequence[str] = ()  # one per person
    extra_values: Sequence[Mapping[str, str]] = ()  # one per extra column
    display_names: Mapping[str, str] = field(default_factory=dict)  # by person id

    @classmethod
    def from_gallery(cls, gallery: Gallery, extra_columns: Sequence[ExtraColumn] = ()) -> Self:
        revision, people = gallery.get_revision(), gallery.people()
        search_keys = [
            get_search_key(f"{person.name} {person.member_id or ''} {person.group or ''}") for person in people
        ]
        display_names = mark_namesakes({person.id: person.name for person in people})
        return cls(revision, people, search_keys, [column.load_values() for column in extra_columns], display_names)

    def format_name(self, person_id: str, name: str, member_id: str | None) -> str:
        """Return the display name, with any member ID. `name` is for a person who is newer than this listing."""
        display_name = self.display_names.get(person_id, name)
        return f"{display_name}  ·  {member_id}" if member_id else display_name


class PeopleModel(TableModel):
    def __init__(self, gallery: Gallery, worker: Worker, extra_columns: Sequence[ExtraColumn] = ()) -> None:
        super().__init__(
            {"Name": self._get_display_name, "Pictures": lambda person: str(person.samples)}
            | {column.title: partial(self._get_extra_value, index) for index, column in enumerate(extra_columns)}
        )
        self.listing = PeopleListing()
        self._gallery, self._worker = gallery, worker
        self._icon_cache: OrderedDict[str, QIcon] = OrderedDict()  # by person id, least recently used first
        self._requested_ids: set[str] = set()
        self.set_thumbnail_size(THUMBNAIL_SIZE)

    def set_listing(self, listing: PeopleListing, query: str) -> None:
        """Show the people of `listing` whose name, member ID or group matches `query`."""
        if listing.revision != self.listing.revision:
            self._icon_cache.clear()
        self.listing = listing
        self.set_items([listing.people[row] for row in find_matching_rows(listing.search_keys, query)])

    def set_thumbnail_size(self, size: int) -> None:
        self._thumbnail_size, self._placeholder_icon = size, _create_padded_icon(render_thumbnail(None, size))
        self._icon_cache.clear()

    def data(self, index: ModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if role == Qt.ItemDataRole.DecorationRole and index.column() == 0:
            return self._get_icon(self.items[index.row()].id)
        return super().data(index, role)

    def _get_display_name(self, person: Person) -> str:
        return self.listing.format_name(person.id, person.name, person.member_id)

    def _get_extra_value(self, column_index: int, person: Person) -> str:
        return self.listing.extra_values[column_index].get(person.id, "")

    def _get_icon(self, person_id: str) -> QIcon:
        if person_id in self._icon_cache:
            self._icon_cache.move_to_end(person_id)
            return self._icon_cache[person_id]
        if not self._requested_ids:
            self._worker.call_in_gui_thread(self._load_thumbnails)  # batches the requests of this paint event
        self._requested_ids.add(person_id)
        return self._placeholder_icon

    def _load_thumbnails(self) -> None:
        """An unreadable sample gets the placeholder. Selecting the person displays the error."""
        person_ids = list(self._requested_ids)

        def render_thumbnails() -> dict[str, QImage]:
            return {
                person_id: render_thumbnail(self._gallery.get_first_crop(person_id), self._thumbnail_size)
                for person_id in person_ids
            }

        self._worker.submit_job(
            render_thumbnails,
            self._cache_thumbnails,
            lambda _: self._cache_thumbnails(dict.fromkeys(person_ids, render_thumbnail(None, self._thumbnail_size))),
        )

    def _cache_thumbnails(self, thumbnails: dict[str, QImage]) -> None:
        self._icon_cache.update({person_id: _create_padded_icon(image) for person_id, image in thumbnails.items()})
        while len(self._icon_cache) > MAX_CACHED_ICONS:
            self._icon_cache.popitem(last=False)
        self._requested_ids.clear()  # the repaint requests the visible rows that are still missing
        if self.items:
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.items) - 1, 0))


def _create_padded_icon(thumbnail: QImage) -> QIcon:
    return to_qicon(thumbnail.copy(0, 0, round(ICON_ASPECT_RATIO * thumbnail.width()), thumbnail.height()))
