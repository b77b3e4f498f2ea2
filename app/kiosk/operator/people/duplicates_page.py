"""Suggested duplicates, and merging them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from eigenblock.app.kiosk.operator.context import ConsoleContext
from eigenblock.app.kiosk.operator.controls import ItemTable
from eigenblock.app.kiosk.operator.face_comparison import FaceComparisonPage
from eigenblock.app.kiosk.operator.progress import ProgressLabel
from eigenblock.app.widgets.controls import create_button
from eigenblock.app.widgets.formatting import format_count, format_date
from eigenblock.core.faces.crop import FaceCrop
from eigenblock.core.gallery.records import Person
from eigenblock.core.kiosk.membership.merging import DuplicateSuggestion, merge_people, suggest_duplicates


class DuplicatesPage(FaceComparisonPage):
    """Shows only `pair` if it is given. Otherwise it lists similar names at once, and adds similar faces later."""

    def __init__(self, context: ConsoleContext, pair: DuplicateSuggestion | None = None) -> None:
        columns = {"Name": lambda each: each.person.name, "Similar": _describe_similarity}
        merge_button = create_button("Merge", self._prompt_for_merge, "primary")
        super().__init__(
            ItemTable("Possible duplicates", columns), merge_button, create_button("Swap", self._swap_pair)
        )
        self._context, self._is_single_pair = context, pair is not None
        self._merged_ids: set[str] = set()
        self._displayed_pair: DuplicateSuggestion | None = None
        self.progress_label = ProgressLabel(context, "Comparing faces")
        self.table_column.addWidget(self.progress_label)
        self.table.selection_changed.connect(lambda: self._load_pair(self.table.selected_item))
        if pair:
            self._show_suggestions([pair])
        else:
            self.progress_label.setText("Comparing faces\N{HORIZONTAL ELLIPSIS}")
            context.worker.submit_job(partial(suggest_duplicates, context.services.gallery, None), self._search_faces)

    def _search_faces(self, name_suggestions: list[DuplicateSuggestion]) -> None:
        context, report_progress = self._context, self.progress_label.report_progress
        self.show_rows(name_suggestions, "No names are alike.")
        if self.isVisible():
            search = partial(suggest_duplicates, context.services.gallery, context.method, None, report_progress)
            context.background_worker.submit_job(search, self._add_suggestions)

    def _add_suggestions(self, suggestions: list[DuplicateSuggestion]) -> None:
        """Keep the selected pair selected, so that the result cannot change what the operator is about to merge."""
        selected = self.table.selected_item
        self._show_suggestions(suggestions)
        for row, each in enumerate(self.table.table_model.items):
            if selected and (each.person.id, each.duplicate.id) == (selected.person.id, selected.duplicate.id):
                self.table.selectRow(row)
        self.progress_label.setText(f"{format_count(len(self.table.table_model.items), 'pair')} by name or face")

    def _show_suggestions(self, suggestions: Sequence[DuplicateSuggestion]) -> None:
        remaining = [each for each in suggestions if not {each.person.id, each.duplicate.id} & self._merged_ids]
        self.show_rows(remaining, "No duplicates were found.")

    def _swap_pair(self) -> None:
        if pair := self._displayed_pair:
            self._load_pair(replace(pair, person=pair.duplicate, duplicate=pair.person))

    def _load_pair(self, pair: DuplicateSuggestion | None) -> None:
        self._displayed_pair = pair
        self.clear_faces()
        if pair:
            get_crop = self._context.services.gallery.get_first_crop
            self._context.worker.submit_job(
                lambda: [get_crop(pair.person.id), get_crop(pair.duplicate.id)], partial(self._show_pair, pair)
            )

    def _show_pair(self, pair: DuplicateSuggestion, crops: list[FaceCrop | None]) -> None:
        if pair is self._displayed_pair:
            captions = f"Stays: {_describe_person(pair.person)}", f"Duplicate: {_describe_person(pair.duplicate)}"
            self.show_faces(captions, crops, "Merge only if both are the same person.")

    def _prompt_for_merge(self) -> None:
        if not (pair := self._displayed_pair):
            return
        person, duplicate = pair.person, pair.duplicate
        merge_pair = partial(
            self._context.submit_edit,
            lambda transaction: merge_people(transaction, person.id, duplicate.id),
            partial(self._confirm_merge, duplicate),
        )
        question = f"Merge {_describe_person(duplicate)}, into {_describe_person(person)}? This cannot be undone."
        self._context.prompt_bar.show_choices(question, {"Merge records": merge_pair}, "danger")

    def _confirm_merge(self, duplicate: Person, person: Person) -> None:
        self._merged_ids.add(duplicate.id)
        self._show_suggestions(self.table.table_model.items)
        if self._is_single_pair and self.isVisible():
            self._context.back_requested.emit()
        self._context.prompt_bar.show_info(f"Merged {duplicate.name} into {person.name}.")


def _describe_similarity(pair: DuplicateSuggestion) -> str:
    return ", ".join(["name"] * pair.has_similar_name + ["face"] * pair.has_similar_face).capitalize()


def _describe_person(person: Person) -> str:
    detail = f"member ID {person.member_id}" if person.member_id else f"added {format_date(person.enrolled_at)}"
    return f"{person.name}, {detail}"
