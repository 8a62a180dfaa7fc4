"""Spreadsheets: choose the sheet, and read its cells as text."""

import dataclasses
from typing import IO

from conjunct._core.errors import InputError, hint, quoted
from conjunct.io.tables.grid import Grid, gather
from conjunct.tasks.columns import as_text, fold


def read_workbook(raw: IO[bytes], name: str, sheet: str | None) -> Grid:
    """The cells of the named sheet, or else of the only sheet that holds a table."""
    sheets = {title: rows for title, rows in _sheets(raw, name).items() if any(map(any, rows))}
    if not sheets:
        raise InputError(f"every sheet of {name} is empty.")
    if sheet is not None:
        titles = [title for title in sheets if fold(title) == fold(sheet)]
        if not titles:
            raise InputError(f"{name} has no sheet {sheet!r} with cells. {hint(sheet, sheets)}")
        return gather(sheets[titles[0]], name)
    titles = [title for title, rows in sheets.items() if _is_table(rows)] or list(sheets)
    if len(titles) > 1:
        raise InputError(f"{name} has several sheets: {quoted(titles)}. Name one with --sheet.")
    grid = gather(sheets[titles[0]], name)
    if len(sheets) == 1:
        return grid
    note = f"read the sheet {titles[0]!r}, the only one of {name} that holds a table."
    return dataclasses.replace(grid, notes=(note,))


def _is_table(rows: list[list[str]]) -> bool:
    return sum(sum(map(bool, row)) > 1 for row in rows) > 1


def _sheets(raw: IO[bytes], name: str) -> dict[str, list[list[str]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    sheets = {}
    try:
        book = CalamineWorkbook.from_filelike(raw)
        for title in book.sheet_names:
            sheet = book.get_sheet_by_name(title)
            rows = [list(map(as_text, row)) for row in sheet.to_python(skip_empty_area=False)]
            # A cell merged downwards shows its item beside every one of its rows.
            for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
                for row in rows[top + 1 : bottom + 1]:
                    row[left : left + 1] = rows[top][left : left + 1]
            sheets[title] = rows
    except CalamineError as error:
        raise InputError(
            f"cannot read the workbook {name} ({error}). Save it again, as xlsx or CSV."
        ) from error
    return sheets
