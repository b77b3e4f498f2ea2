"""The preview of a member list, which stores nothing until the operator confirms it."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from eigenblock.app.kiosk.operator.context import ConsoleContext
from eigenblock.app.kiosk.operator.controls import ItemTable, create_footer
from eigenblock.app.kiosk.operator.progress import ProgressLabel
from eigenblock.app.widgets.controls import create_button, create_label, set_button_text
from eigenblock.app.widgets.formatting import format_count
from eigenblock.app.widgets.layouts import create_column
from eigenblock.core.kiosk.membership.importing import (
    ImportAction,
    ImportPlan,
    PlannedRow,
    apply_import,
    preview_import,
)
from eigenblock.core.kiosk.membership.spreadsheet import MemberList, MemberListEncodingError, read_member_list

MEMBER_LIST_SUFFIXES = (".csv", ".tsv", ".txt")
ENCODING_BY_LABEL = {"Western": "windows-1252", "Central": "windows-1250", "Cyrillic": "windows-1251"}


class PreviewRow(NamedTuple):
    line_number: int
    text: str  # the name, or the error message
    result: str
    member_id: str = ""
    group: str = ""


class ImportPage(QWidget):
    def __init__(self, context: ConsoleContext, member_list: MemberList) -> None:
        super().__init__()
        self._context = context
        self.plan: ImportPlan | None = None
        columns = {
            "Name or problem": lambda row: row.text,
            "Line": lambda row: str(row.line_number),
            "ID": lambda row: row.member_id,
            "Group": lambda row: row.group,
            "Result": lambda row: row.result,
        }
        self.table = ItemTable("Rows of the member list", columns, optional_column=3)
        self.table.selection_changed.connect(self._show_selected_row)
        self.detail_label = create_label(role="caption", wrap=True)
        self.summary_label = ProgressLabel(context, "Reading photos")
        self.summary_label.setText("Reading the list\N{HORIZONTAL ELLIPSIS}")
        self._import_button = create_button("Import", self._import_members, "primary")
        self._import_button.setEnabled(False)
        footer = create_footer(self.summary_label, self._import_button)
        self.setLayout(create_column(self.table, self.detail_label, footer))
        preview = partial(preview_import, context.services.gallery, member_list, context.method, self._track_photos)
        context.background_worker.submit_job(preview, self._show_plan)

    def _track_photos[T](self, photos: Iterable[T], photo_count: int) -> Iterator[T]:
        for index, photo in enumerate(photos):
            self.summary_label.report_progress(index, photo_count)
            yield photo

    def _show_plan(self, plan: ImportPlan) -> None:
        self.plan = plan
        rows = [PreviewRow(error.line_number, error.message, "Skipped") for error in plan.errors]
        rows += [PreviewRow(error.line_number, error.message, "No photo") for error in plan.photo_errors]
        self.table.show_items(rows + list(map(_create_preview_row, plan.rows)), "The file has no members.")
        self.summary_label.setText(_summarize_plan(plan))
        change_count = len(plan.rows) - plan.count_actions()[ImportAction.NONE]
        set_button_text(self._import_button, f"Import {format_count(change_count, 'row')}")
        self._import_button.setEnabled(change_count > 0)

    def _show_selected_row(self) -> None:
        if row := self.table.selected_item:
            self.detail_label.setText(f"Line {row.line_number}: {row.text}")
        elif self.plan:
            notes = ["Problems are listed first. Tap one to read it."] * bool(
                self.plan.errors or self.plan.photo_errors
            )
            if headings := self.plan.member_list.ignored_headings:
                notes.append(f"Ignored columns: {', '.join(headings):.200}.")
            self.detail_label.setText(" ".join(notes))

    def _import_members(self) -> None:
        if plan := self.plan:
            self._context.submit_edit(lambda transaction: apply_import(transaction, plan), self._confirm_import)
            self._import_button.setEnabled(False)
            self._context.worker.submit_job(list, lambda _: self._import_button.setEnabled(True))  # for a retry

    def _confirm_import(self, plan: ImportPlan) -> None:
        if self.isVisible():
            self._context.back_requested.emit()
        hint = " Some names already existed: see Duplicates." * any(row.has_namesake for row in plan.rows)
        self._context.prompt_bar.show_info(f"Imported: {_summarize_plan(plan)}.{hint}")


def show_import_preview(context: ConsoleContext, path: Path, encoding: str = "utf-8") -> None:
    def read_file() -> MemberList | None:
        try:
            return read_member_list(path, encoding)
        except MemberListEncodingError:
            return None

    def show_result(member_list: MemberList | None) -> None:
        if member_list:
            context.subpage_requested.emit(f"Preview of {path.name}", ImportPage(context, member_list))
            return
        question = f'{path.name} is not {encoding.upper()}. Save it as "CSV UTF-8", or choose its European alphabet.'
        callbacks = {
            label: partial(show_import_preview, context, path, name) for label, name in ENCODING_BY_LABEL.items()
        }
        context.prompt_bar.show_choices(question, callbacks)

    context.worker.submit_job(read_file, show_result)


def _create_preview_row(planned: PlannedRow) -> PreviewRow:
    row, person = planned.row, planned.person
    name = f"{row.name} (was {person.name})" if person and person.name != row.name else row.name
    name += " (this name exists)" * planned.has_namesake
    result = planned.action.capitalize() + ", photo" * bool(planned.crops)
    return PreviewRow(row.line_number, name, result, row.member_id or "", row.group or "")


def _summarize_plan(plan: ImportPlan) -> str:
    counts = plan.count_actions()
    return ", ".join([*(f"{counts[action]:,} {action}" for action in ImportAction), f"{len(plan.errors):,} skipped"])
