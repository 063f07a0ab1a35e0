"""Reads what a crawler has added to a file that it is still writing."""

import io
import os
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from ..core.errors import MoodvaneError
from .batch import Batch, Rejected, RowError
from .encoding import encoding_of
from .files import read_as_it_stands
from .formats.json_text import NOT_JSON, json_kind, parse
from .inputs import DAMAGE, open_all
from .json_reader import JsonReader
from .limits import MAX_RECORD_BYTES, TOO_LONG
from .options import ReadOptions
from .reading import Findings, ReadState
from .tables.delimited import CUT_OFF, delimited_rows, find_separator
from .tables.table import SAMPLE_ROWS, Table

_BLOCK = 1 << 20

Step = tuple[Batch, int]


def read_growing(
    path: Path, start: int = 0, options: ReadOptions | None = None, finished: bool = False
) -> Iterator[Step]:
    """The complete rows from byte `start` on, each batch with the byte at which to go on.

    A file that is not written line by line is read whole, and always goes on at 0. If the writer
    seems to have `finished`, an unended last row is given too, but is not moved past.
    """
    written_at = datetime.fromtimestamp(path.stat().st_mtime, UTC)
    reading = ReadState(options or ReadOptions(), Findings(str(path)), written_at=written_at)
    with path.open("rb") as file:
        try:
            if follower := _follower(file, reading):
                yield from follower.steps(file, start, finished)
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
        for batch in read_as_it_stands(opened, reading):
            if not finished:
                batch.rejected = [r for r in batch.rejected if r.reason not in (CUT_OFF, NOT_JSON)]
            if batch.read:
                yield batch, 0


def _follower(file: BinaryIO, reading: ReadState) -> "_Follower | None":
    """None unless the file is plain text whose lines end in one byte."""
    opened = next(open_all("", file), None)
    head = os.pread(file.fileno(), 16, 0)
    if not opened or opened.kind != "text" or not opened.head.startswith(head):
        return None
    encoding = encoding_of(opened.head, reading)
    text = opened.head.decode(encoding, "replace")
    kind = json_kind(text + "\n" if len(opened.head) < _BLOCK else text)
    if encoding.startswith(("utf-16", "utf-32")) or kind == "document":
        return None
    return _Follower(text, bool(kind), encoding, reading)


class _Follower:
    def __init__(self, head: str, is_json: bool, encoding: str, reading: ReadState) -> None:
        self._encoding, self._reading, self._name = encoding, reading, reading.findings.name
        self._json = JsonReader(reading) if is_json else None
        self._table: Table | None = None
        head = head[: head.rfind("\n") + 1]
        if not self._json and head.strip():
            self._separator = find_separator(head, reading.options.mapping)
            rows = delimited_rows(self._name, io.StringIO(head, newline=None), self._separator)
            self._table = Table(list(islice(rows, SAMPLE_ROWS)), reading, self._separator)

    def steps(self, file: BinaryIO, start: int, finished: bool) -> Iterator[Step]:
        while lines := _lines_at(file, start):
            # Counting the lines before `start` would mean reading the whole file each time.
            self._reading.findings.name = f"{self._name}@{start}" if start else self._name
            whole = lines if self._is_whole(lines[-1]) else lines[:-1]
            batch, taken = self._read(whole, start, last_try=False)
            if not taken:
                huge = sum(map(len, lines)) >= _BLOCK and whole
                if finished or huge:
                    batch, taken = self._read(lines, start, last_try=True)
                if not huge:
                    yield from [(batch, start)] if batch.read else []
                    return
            start += sum(map(len, lines[:taken]))
            yield batch, start

    def _is_whole(self, line: bytes) -> bool:
        if line.endswith(b"\n") or not self._json:
            return line.endswith(b"\n")
        try:
            return isinstance(parse(line.decode(self._encoding, "replace")), dict)
        except (RowError, RecursionError):
            return False

    def _read(self, lines: list[bytes], start: int, last_try: bool) -> tuple[Batch, int]:
        """The rows of these lines, and how many lines they took."""
        texts = [line.decode(self._encoding, "replace").replace("\r\n", "\n") for line in lines]
        if self._json:
            return self._json.batch([p for p in enumerate(texts, 1) if p[1].strip()]), len(lines)
        if not self._table:
            return Batch(), 0
        name, taken = self._reading.findings.name, len(lines)
        rows = list(delimited_rows(name, texts, self._separator, self._table.width))
        last = rows[-1][1] if rows else None
        if isinstance(last, Rejected) and last.reason == CUT_OFF and not last_try:
            taken = rows.pop()[0] - 1
        above = 0 if start else self._table.header_line
        return self._table.batch([row for row in rows if row[0] > above]), taken


def _lines_at(file: BinaryIO, start: int) -> list[bytes]:
    file.seek(start)
    lines = io.BytesIO(file.read(_BLOCK) + file.readline(MAX_RECORD_BYTES)).readlines()
    if lines and len(lines[0]) > MAX_RECORD_BYTES:
        raise MoodvaneError(f"the line at byte {start:,} is {TOO_LONG}")
    return lines
