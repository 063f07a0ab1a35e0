"""The rows of a workbook, with every cell as text."""

from collections.abc import Iterator
from datetime import date, datetime, time
from itertools import islice
from typing import IO, Any

from ...core.errors import MoodvaneError
from ..options import ReadOptions
from .table import HEADER_ROWS, Numbered, header_merit
from .workbook_size import check_size


def cell_text(value: Any) -> str:
    """A value as a CSV file would hold it. A float keeps its ".0" only if it may be inexact."""
    if type(value) is str:
        return value
    if isinstance(value, float):
        if value != value:  # NaN
            return ""
        return str(int(value)) if value.is_integer() and abs(value) < 2**53 else repr(value)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(value)


def workbook_sheets(file: IO[bytes], options: ReadOptions) -> dict[str, Iterator[Numbered]]:
    """The chosen sheet, or each one that has a header of posts, or else the longest."""
    from python_calamine import CalamineError, CalamineWorkbook

    check_size(file)
    try:
        workbook = CalamineWorkbook.from_filelike(file)
        names = workbook.sheet_names
        if options.sheet and options.sheet not in names:
            raise MoodvaneError(
                f"no sheet {options.sheet!r}. It has: {', '.join(map(repr, names))}"
            )
        sheets = {name: workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names}
    except CalamineError as error:
        raise MoodvaneError(f"not a workbook that can be read: {error}") from None

    def merit(name: str) -> int:
        rows = islice(_sheet_rows(sheets[name]), HEADER_ROWS)
        return max((header_merit(row, options.mapping) for _, row in rows), default=0)

    longest = max(names, key=lambda name: (merit(name), sheets[name].height))
    chosen = [options.sheet] if options.sheet else [name for name in names if merit(name) > 1]
    return {name: _sheet_rows(sheets[name]) for name in chosen or [longest]}


def _sheet_rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    if not sheet.height:
        return
    # A cell at midnight comes as a date. In a column of times, it is a time.
    first = list(islice(sheet.iter_rows(), 100))
    timed = {i for row in first for i, value in enumerate(row) if isinstance(value, datetime)}
    for number, row in enumerate(sheet.iter_rows(), 1):
        if row.count("") == len(row):
            yield number, [""] * len(row)
            continue
        for index in timed:
            if type(row[index]) is date:
                row[index] = datetime.combine(row[index], time())
        yield number, list(map(cell_text, row))
