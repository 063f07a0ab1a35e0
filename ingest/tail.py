"""Reads what a crawler has added to a file that it is still writing."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from msgspec.structs import replace

from ..core.errors import MoodvaneError
from .batch import Batch, NotPosts, Rejected, RowError
from .files import read_as_it_stands
from .formats.json_text import NOT_JSON, json_kind, parse
from .inputs import DAMAGE, open_all
from .json_reader import JsonReader
from .limits import MAX_RECORD_BYTES, TOO_LONG
from .reading import Findings, ReadState
from .tables.delimited import CUT_OFF, delimited_rows, find_separator
from .tables.table import Table, open_table

_BLOCK = 1 << 20
_LINE_ENDS = (b"\n", b"\r")
_NOT_ASCII = bytes(range(128, 256))


class Position(NamedTuple):
    """Where to go on reading a file, in bytes."""

    offset: int = 0
    # Where the header in force starts, if a later run of the crawler wrote another.
    header: int = 0


Step = tuple[Batch, Position]


def read_growing(path: Path, start: Position, reading: ReadState, finished: bool) -> Iterator[Step]:
    """The complete rows from `start` on, each batch with the position at which to go on.

    A file that is not written line by line is read whole, and always goes on at 0. If the writer
    seems to have `finished`, an unended last row is given too, but is not moved past.
    """
    with path.open("rb") as file:
        try:
            if follower := _follower(file, reading):
                yield from follower.steps(start, finished)
            else:
                yield from _whole(file, reading, finished)
        except DAMAGE as error:  # a half-written workbook or archive, unless it is finished
            if finished:
                raise MoodvaneError(f"{path}: damaged or cut off: {error}") from None
        except MoodvaneError as error:
            raise MoodvaneError(f"{path}: {error}") from None


def _whole(file: BinaryIO, reading: ReadState, finished: bool) -> Iterator[Step]:
    file.seek(0)
    for opened in open_all(reading.findings.name, file):
        state = replace(reading, findings=Findings(opened.name)) if opened.member else reading
        try:
            for batch in read_as_it_stands(opened, state):
                if not finished:
                    waiting = (CUT_OFF, NOT_JSON)
                    batch.rejected = [row for row in batch.rejected if row.reason not in waiting]
                if batch.read:
                    yield batch, Position()
        except NotPosts:
            if not opened.member:
                raise


def _follower(file: BinaryIO, reading: ReadState) -> "_Follower | None":
    """A follower for the file, or None unless it is plain text whose lines end in one byte."""
    opened = next(open_all("", file), None)
    head = os.pread(file.fileno(), 16, 0)
    if not opened or opened.kind != "text" or not opened.head.startswith(head):
        return None
    # A character that is half written would look like damage.
    encoding = reading.codec(opened.head.rstrip(_NOT_ASCII))
    text = opened.head.decode(encoding, "replace").replace("\r\n", "\n").replace("\r", "\n")
    kind = json_kind(text + "\n" if len(opened.head) < _BLOCK else text)
    if encoding.startswith(("utf-16", "utf-32")) or kind == "document":
        return None
    separator = (
        "" if kind else find_separator(text[: text.rfind("\n") + 1], reading.options.mapping)
    )
    return _Follower(file, encoding, separator, reading)


class _Follower:
    """Reads a table, or with no separator JSON Lines, from any line on."""

    def __init__(self, file: BinaryIO, encoding: str, separator: str, reading: ReadState) -> None:
        self._file, self._encoding, self._separator = file, encoding, separator
        self._reading, self._name = reading, reading.findings.name
        self._json = None if separator else JsonReader(reading)
        self._table: Table | None = None

    def steps(self, at: Position, finished: bool) -> Iterator[Step]:
        if not self._json:
            rows = delimited_rows(self._name, self._ended_lines(at.header), self._separator)
            self._table, _ = open_table(rows, self._reading, self._separator)
        while True:
            # Counting the lines before the offset would mean reading the whole file each time.
            self._reading.findings.name = f"{self._name}@{at.offset}" if at.offset else self._name
            lines, long_line_end = _lines_at(self._file, at.offset)
            if not lines:
                if not long_line_end:
                    return
                start = os.pread(self._file.fileno(), 1000, at.offset)
                row = Rejected(f"{self._reading.findings.name}:1", TOO_LONG, self._text(start))
                at = at._replace(offset=long_line_end)
                yield Batch(rejected=[row]), at
                continue
            whole = lines if self._is_whole(lines[-1]) else lines[:-1]
            batch, after = self._read(whole, at, last_try=False)
            if after == at:
                # A quote that is still open after so much is a stray one.
                stuck = whole and (long_line_end or sum(map(len, lines)) >= _BLOCK)
                if finished or stuck:
                    batch, after = self._read(whole if stuck else lines, at, last_try=True)
                if not stuck:
                    yield from [(batch, at)] if batch.read else []
                    return
            at = after
            yield batch, at

    def _ended_lines(self, offset: int) -> Iterator[str]:
        while True:
            lines, long_line_end = _lines_at(self._file, offset)
            yield from (self._text(line) for line in lines if line.endswith(_LINE_ENDS))
            if not (long_line_end or (lines and lines[-1].endswith(_LINE_ENDS))):
                return
            offset = long_line_end or offset + sum(map(len, lines))

    def _text(self, line: bytes) -> str:
        text = line.decode(self._encoding, "replace")
        return text.rstrip("\r\n") + "\n" if line.endswith(_LINE_ENDS) else text

    def _is_whole(self, line: bytes) -> bool:
        if line.endswith(_LINE_ENDS) or not self._json:
            return line.endswith(_LINE_ENDS)
        try:
            return isinstance(parse(self._text(line)), dict)
        except (RowError, RecursionError):
            return False

    def _read(self, lines: list[bytes], at: Position, last_try: bool) -> Step:
        """The rows of these lines, and the position after those that they took."""
        texts, taken, header = list(map(self._text, lines)), len(lines), at.header
        if self._json:
            batch = self._json.batch([piece for piece in enumerate(texts, 1) if piece[1].strip()])
        elif table := self._table:
            name = self._reading.findings.name
            rows = list(delimited_rows(name, texts, self._separator, table.width))
            last = rows[-1][1] if rows else None
            if isinstance(last, Rejected) and last.reason == CUT_OFF and not last_try:
                taken = rows.pop()[0] - 1
            above = 0 if at.offset else table.header_line
            batch = table.batch([row for row in rows if row[0] > above])
            if table.new_header_line:
                header = at.offset + sum(map(len, lines[: table.new_header_line - 1]))
        else:
            batch, taken = Batch(), 0
        return batch, Position(at.offset + sum(map(len, lines[:taken])), header)


def _lines_at(file: BinaryIO, offset: int) -> tuple[list[bytes], int]:
    """A block of lines, up to any that is too long. If that one has ended, also where it does."""
    file.seek(offset)
    lines = (file.read(_BLOCK) + file.readline(MAX_RECORD_BYTES)).splitlines(keepends=True)
    if not lines or len(lines[-1]) <= MAX_RECORD_BYTES:
        return lines, 0
    rest = lines.pop()
    while rest and not rest.endswith(b"\n"):
        rest = file.readline(_BLOCK)
    return lines, file.tell() if rest else 0
