"""Reads what a crawler has added to a file that it is still writing."""

import io
import os
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from ..core.errors import MoodvaneError
from .batch import Batch, Rejected
from .files import encoding_of, read_as_it_stands
from .formats.json_text import NOT_JSON, json_kind
from .inputs import DAMAGE, open_all
from .limits import MAX_RECORD_BYTES
from .options import ReadOptions
from .reading import Findings, Reading
from .records import TOO_LONG, JsonReader
from .tables.delimited import CUT_OFF, delimited_rows, find_separator
from .tables.table import SAMPLE_ROWS, Table

_BLOCK = 1 << 20


def read_growing(
    path: Path, start: int = 0, options: ReadOptions | None = None
) -> Iterator[tuple[Batch, int]]:
    """The complete rows from byte `start` on, each batch with the byte at which to go on.

    A file that is not written line by line is read whole, and always goes on at 0.
    """
    written_at = datetime.fromtimestamp(path.stat().st_mtime, UTC)
    reading = Reading(options or ReadOptions(), Findings(str(path)), written_at=written_at)
    try:
        with path.open("rb") as file:
            opened = next(open_all(str(path), file), None)
            plain = opened is not None and opened.kind == "text"
            file.seek(0)
            head = file.read(_BLOCK)
            if opened and plain and opened.head[:16] == head[:16]:
                # The last character may be half-written too.
                head = head[: head.rfind(b"\n") + 1] or head
                encoding = encoding_of(head, reading)
                text = head.decode(encoding, "replace")
                if not encoding.startswith(("utf-16", "utf-32")) and _is_line_by_line(text):
                    yield from _appended(file, start, text, encoding, reading)
                    return
            yield from _whole(file, reading)
    except DAMAGE:
        if not path.is_file() or not os.access(path, os.R_OK):
            raise
        # Otherwise it is half-written, and will be read when it next changes.
    except MoodvaneError as error:
        raise MoodvaneError(f"{path}: {error}") from None


def _is_line_by_line(head: str) -> bool:
    kind = json_kind(head)
    return not kind or (kind == "lines" and "\n" in head)


def _whole(file: BinaryIO, reading: Reading) -> Iterator[tuple[Batch, int]]:
    file.seek(0)
    for opened in open_all(reading.findings.name, file):
        for batch in read_as_it_stands(opened, reading):
            batch.rejected = [
                row for row in batch.rejected if row.reason not in (CUT_OFF, NOT_JSON)
            ]
            if batch.read:
                yield batch, 0


def _appended(
    file: BinaryIO, start: int, head: str, encoding: str, reading: Reading
) -> Iterator[tuple[Batch, int]]:
    name = reading.findings.name
    separator = "" if json_kind(head) else find_separator(head, reading.options.mapping)
    table, reader = None, JsonReader(reading)
    while lines := _whole_lines(file, start):
        # Counting the lines before would mean reading the whole file each time.
        reading.findings.name = place = f"{name}@{start}" if start else name
        texts = [line.decode(encoding, "replace").replace("\r\n", "\n") for line in lines]
        if not separator:
            batches = [reader.batch([piece for piece in enumerate(texts, 1) if piece[1].strip()])]
        else:
            rows = list(delimited_rows(place, texts, separator))
            if rows and isinstance(last := rows[-1][1], Rejected) and last.reason == CUT_OFF:
                del lines[rows.pop()[0] - 1 :]
            if not lines:
                return
            if table is None:
                first = delimited_rows(name, io.StringIO(head, newline=None), separator)
                table = Table(list(islice(first, SAMPLE_ROWS)), reading, separator)
            above = 0 if start else table.header_line
            batches = list(table.batches(row for row in rows if row[0] > above))
        end = start + sum(map(len, lines))
        for batch in batches[:-1]:
            yield batch, start
        yield (batches or [Batch()])[-1], end
        start = end


def _whole_lines(file: BinaryIO, start: int) -> list[bytes]:
    file.seek(start)
    block = file.read(_BLOCK) + file.readline(MAX_RECORD_BYTES)
    if len(block) >= _BLOCK + MAX_RECORD_BYTES and b"\n" not in block:
        raise MoodvaneError(f"the line at byte {start:,} is {TOO_LONG}")
    return io.BytesIO(block[: block.rfind(b"\n") + 1]).readlines()
