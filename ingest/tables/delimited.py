"""Cuts CSV and TSV text into rows, so that a stray quote costs no other row."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

from ..batch import Rejected
from ..limits import MAX_COLUMNS, MAX_RECORD_BYTES, MAX_ROW_LINES, TOO_LONG
from .columns import Row
from .table import HEADER_ROWS, Numbered, header_merit

CUT_OFF = "the last row is cut off"
_SEPARATORS = ",\t;|"

csv.field_size_limit(MAX_RECORD_BYTES)


def find_separator(head: str, mapping: dict[str, str]) -> str:
    """The separator that gives the best header or, failing that, the most cells."""
    lines = [line[:20_000] for line in head.split("\n", HEADER_ROWS)[:HEADER_ROWS]]

    for mark in _SEPARATORS:
        if header_merit(_loosely(lines[0], mark, 0), mapping) > 2:
            return mark

    def merit(separator: str) -> tuple[int, int]:
        rows = [_loosely(line, separator, 0) for line in lines]
        # A header of one name may stand above texts that hold any separator.
        best = max(header_merit(row, mapping) * min(len(row), 2) for row in rows)
        return best, sorted(map(len, rows))[len(rows) // 2] if not best else 0

    return max(_SEPARATORS, key=merit)


def _loosely(line: str, separator: str, width: int) -> Row:
    """The cells of one line whose quotes may not pair up."""
    line = line.rstrip("\r\n")
    cells = line.split(separator)
    if len(cells) == width:
        return [
            cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell for cell in cells
        ]
    return next(csv.reader([line.replace("\r", " ")], delimiter=separator, skipinitialspace=True))


def delimited_rows(
    name: str, lines: Iterable[str], separator: str, width: int = 0
) -> Iterator[Numbered]:
    """Cuts lines into numbered rows. `width` is how many cells to expect, until rows show it."""
    source = iter(lines)
    again = deque(islice(source, 1))  # and later, lines that a stray quote took in
    held: list[str] = []  # the lines of the row being read
    spaced = any(f"{separator} " in line for line in again)

    def feed() -> Iterator[str]:
        while len(held) < MAX_ROW_LINES and (
            line := again.popleft() if again else next(source, "")
        ):
            held.append(line)
            if len(line) > MAX_COLUMNS and (
                _excess(line, separator) or sum(map(len, held)) > 2 * MAX_RECORD_BYTES
            ):
                return
            yield line

    number = 1
    while True:
        at_end = False
        try:
            for row in csv.reader(
                feed(), delimiter=separator, skipinitialspace=spaced, strict=True
            ):
                if len(row) < width and not held[-1].endswith("\n"):
                    yield number, Rejected(f"{name}:{number}", CUT_OFF, "".join(held))
                elif len(row) > 1 or (row and row[0].strip()):
                    width = len(row)
                    yield number, row
                number += len(held)
                held.clear()
        except csv.Error as error:
            at_end = "end of data" in str(error) and len(held) < MAX_ROW_LINES
        if not held:
            return
        rows_follow = any(line.count(separator) >= max(width - 1, 1) for line in held[1:])
        if reason := _excess(held[0], separator):
            yield number, Rejected(f"{name}:{number}", reason, held[0][:1000])
        elif at_end and not rows_follow and not _excess(held[-1], separator):
            yield number, Rejected(f"{name}:{number}", CUT_OFF, "".join(held))
            return
        else:
            yield number, _loosely(held[0], separator, width)
        again.extendleft(reversed(held[1:]))
        number += 1
        held.clear()


def _excess(line: str, separator: str) -> str:
    if len(line) > MAX_RECORD_BYTES:
        return TOO_LONG
    too_wide = (
        line.count(separator) > MAX_COLUMNS and len(_loosely(line, separator, 0)) > MAX_COLUMNS
    )
    return f"more than {MAX_COLUMNS:,} columns" if too_wide else ""
