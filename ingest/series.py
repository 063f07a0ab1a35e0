"""Reads a `timestamp,value` table: how many posts there were in each stretch of time."""

import io
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import NamedTuple

from ..core.errors import MoodvaneError
from .batch import NotPosts, Rejected, RowError
from .formats.json_text import json_kind
from .formats.numbers import count
from .formats.times import chosen_zone, read_stamp
from .inputs import DAMAGE, Opened, open_all
from .options import ReadOptions
from .reading import Findings, ReadState
from .tables.delimited import delimited_rows, find_separator
from .tables.sheets import workbook_sheets
from .tables.table import HEADER_ROWS, Numbered, header_merit

MAX_ROWS = 5_000_000

_TIME_NAMES = {"timestamp", "time", "date", "datetime", "时间", "日期"}
_VALUE_NAMES = {"value", "count", "posts", "volume", "数量", "声量"}
_NUMBER = re.compile(r"-?\d[\d,. ']*(?:[eE][+-]?\d+)?")
_WHOLE = re.compile(r"\d+|[1-9]\d{0,2}(?:[,. ']\d{3})+")
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}


class CountSeries(NamedTuple):
    """Counts in order of time. A row with no value is left out."""

    times: list[float]
    values: list[float]
    # The usual seconds between rows.
    width: float


def read_series(path: Path, options: ReadOptions | None = None) -> CountSeries | None:
    """Reads a file of counts. Gives None if it is no series, as when it holds posts."""
    options = options or ReadOptions()
    with path.open("rb") as file, suppress(NotPosts):
        try:
            opened = next(open_all(path.name, file), None)
            rows = _rows(opened, options) if opened else iter(())
            head = list(islice(rows, HEADER_ROWS))
            if found := _find_columns(head):
                cells = list(islice(_cells(chain(head, rows), *found), MAX_ROWS + 1))
                return _series(cells, options)
        except (RowError, *DAMAGE) as error:
            raise MoodvaneError(f"{path}: {error}") from error
    return None


def _rows(opened: Opened, options: ReadOptions) -> Iterator[Numbered]:
    if opened.kind == "workbook":
        return next(iter(workbook_sheets(opened.file, options).values()), iter(()))
    if opened.kind != "text":
        return iter(())
    encoding = ReadState(options, Findings(opened.name)).codec(opened.head)
    head = opened.head.decode(encoding, "replace")
    if json_kind(head):
        return iter(())
    lines = io.TextIOWrapper(opened.file, encoding, "replace")
    # With a decimal comma, commas and semicolons cut a row into as many cells.
    separator = ";" if head.count(";") * 2 > head.count("\n") else find_separator(head, {})
    return delimited_rows(opened.name, lines, separator)


def _find_columns(head: list[Numbered]) -> tuple[int, int, int] | None:
    """The line of the first row of figures, the column of times and the column of values."""
    rows = [(line, row) for line, row in head if isinstance(row, list)]
    for at, (line, row) in enumerate(rows):
        names = [cell.strip().lower() for cell in row]
        filled = [column for column, name in enumerate(names) if name]
        # Above two columns, "tweets" may head counts as well as texts.
        if len(filled) > 2 and header_merit(row, {}):
            return None
        times = [column for column in filled if names[column] in _TIME_NAMES]
        values = [column for column in filled if names[column] in _VALUE_NAMES]
        if len(times) == len(values) == 1:
            return line + 1, times[0], values[0]
        for time, value in (filled, filled[::-1]) if len(filled) == 2 else ():
            below = [text for *_, text in _cells(iter(rows[at:]), line, time, value)]
            numbers = sum(bool(_NUMBER.fullmatch(text)) for text in below)
            if _is_time(row[time]) and 2 * numbers > len(below):
                return line, time, value
    return None


def _is_time(text: str) -> bool:
    return any(read_stamp(text, order) for order in ("dmy", "mdy"))


def _cells(
    rows: Iterator[Numbered], first_line: int, time: int, value: int
) -> Iterator[tuple[int, str, str]]:
    for line, row in rows:
        if isinstance(row, Rejected) or line < first_line or len(row) <= max(time, value):
            continue
        text = row[value].strip().lower()
        if text not in _MISSING and text not in _VALUE_NAMES:
            yield line, row[time], text


def _series(cells: list[tuple[int, str, str]], options: ReadOptions) -> CountSeries:
    if len(cells) > MAX_ROWS:
        raise RowError(f"a series may have {MAX_ROWS:,} rows at most")
    # Of rows with the same time, as where two exports overlap, the fullest counts.
    rows = dict(sorted(zip(_times(cells, options), _values(cells), strict=True)))
    if len(rows) < 2:
        raise RowError("a series needs two rows or more")
    # Longer steps than the usual one are gaps, or zeros that were left out.
    steps = sorted(later - earlier for earlier, later in pairwise(rows))
    return CountSeries(list(rows), list(rows.values()), steps[len(steps) // 4])


def _times(cells: list[tuple[int, str, str]], options: ReadOptions) -> list[float]:
    zone = chosen_zone(options.timezone) if options.timezone else UTC
    readings, unreadable = [], []
    for order in [options.date_order] if options.date_order else ["dmy", "mdy"]:
        times = []
        for line, text, _ in cells:
            if not (stamp := read_stamp(text, order)):
                unreadable.append((line, text))
                break
            if stamp.vague_zone and not options.timezone:
                raise RowError(f"line {line}: {stamp.vague_zone!r} is no one zone: give --timezone")
            times.append(stamp.moment.replace(tzinfo=stamp.moment.tzinfo or zone).timestamp())
        else:
            readings.append(times)
    if not readings:
        line, text = max(unreadable)
        raise RowError(f"line {line}: can't read the time {text[:40]!r}")
    if readings[0] != readings[-1]:
        raise RowError("the order of day and month is unclear: give --date-order dmy or mdy")
    return readings[0]


def _values(cells: list[tuple[int, str, str]]) -> list[float]:
    # 1.234 is a thousand and more where every value can be a whole number, and some plainly are.
    texts = [text for *_, text in cells]
    whole = all(map(_WHOLE.fullmatch, texts)) and not all("." in text for text in texts)
    values = []
    for line, _, text in cells:
        try:
            value = float(count(text) if whole else text.replace(",", "."))
        except ValueError:
            value = math.nan
        if not 0 <= value < 1e15:
            raise RowError(f"line {line}: {text[:40]!r} is not a count of posts")
        values.append(value)
    return values
