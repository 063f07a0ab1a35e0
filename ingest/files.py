"""Reads one opened file, whatever its format."""

import io
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TextIO

import chardet

from ..core.errors import MoodvaneError
from .batch import Batch, NotPosts, Rejected
from .formats.json_text import Piece, document_pieces, json_kind
from .inputs import Opened
from .limits import MAX_RECORD_BYTES
from .reading import Reading
from .records import TOO_LONG, JsonReader
from .tables.delimited import delimited_rows, find_separator
from .tables.sheets import parquet_rows, workbook_sheets
from .tables.table import table_batches

_BLOCK = 1 << 19
# What Excel and crawlers save in. Among these few, even a short file is told reliably.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "big5hkscs", "cp932", "cp949", "cp1251", "cp1252"),
)


def encoding_of(head: bytes, reading: Reading) -> str:
    name = (
        reading.options.encoding
        or chardet.detect(
            head, max_bytes=len(head) or 1, include_encodings=_ENCODINGS, no_match_encoding=None
        )["encoding"]
    )
    if not name:
        raise NotPosts("not text in a known encoding. If it is text, give --encoding")
    # ASCII so far may be UTF-8 further on.
    name = "utf-8" if name.lower() == "ascii" else name.lower()
    reading.findings.encoding = name
    return "utf-8-sig" if name in ("utf-8", "utf8") else name


def file_batches(opened: Opened, reading: Reading) -> Iterator[Batch]:
    """Raises if the file has rows, and not one is a post or a notice."""
    understood, first = False, None
    for batch in read_as_it_stands(opened, reading):
        understood = understood or bool(batch.posts or batch.ignored)
        first = first or next(iter(batch.rejected), None)
        yield batch
    if first and not understood:
        line = first.place.rpartition(":")[2]
        raise MoodvaneError(f"no row can be read. Line {line}: {first.reason}")


def read_as_it_stands(opened: Opened, reading: Reading) -> Iterator[Batch]:
    findings = reading.findings
    if opened.kind == "workbook":
        findings.saw("workbook")
        sheets = workbook_sheets(opened.file, reading.options)
        for sheet, rows in sheets.items():
            findings.name = f"{opened.name}[{sheet}]" if len(sheets) > 1 else opened.name
            yield from table_batches(rows, reading, ",")
        findings.name = opened.name
        return
    if opened.kind == "parquet":
        findings.saw("Parquet")
        yield from table_batches(parquet_rows(opened.file), reading, ",")
        return
    encoding = encoding_of(opened.head, reading)
    head = io.TextIOWrapper(io.BytesIO(opened.head), encoding, "replace").read()
    text = io.TextIOWrapper(opened.file, encoding, "replace")
    kind = json_kind(head)
    if kind:
        findings.saw("JSON Lines" if kind == "lines" else "JSON")
        lines = json_lines(text, reading)
        pieces = lines if kind == "lines" else document_pieces(lambda n: _read(text, n, reading))
        yield from json_batches(pieces, reading)
    else:
        separator = find_separator(head, reading.options.mapping)
        findings.saw("TSV" if separator == "\t" else "CSV")
        rows = delimited_rows(opened.name, text_lines(text, reading), separator)
        yield from table_batches(rows, reading, separator)


def _read(text: TextIO, size: int, reading: Reading) -> str:
    block = text.read(size)
    reading.findings.damaged_characters += block.count("\ufffd")
    return block


def _blocks(text: TextIO, reading: Reading) -> Iterator[str]:
    """Whole lines. Of one that is too long, only enough is kept to show that it is."""
    while block := _read(text, _BLOCK, reading):
        block += (rest := text.readline(MAX_RECORD_BYTES + 1))
        if len(rest) > MAX_RECORD_BYTES and not rest.endswith("\n"):
            while (rest := text.readline(_BLOCK)) and not rest.endswith("\n"):
                pass
            block += "\n"
        yield block


def text_lines(text: TextIO, reading: Reading) -> Iterator[str]:
    return chain.from_iterable(map(io.StringIO, _blocks(text, reading)))


def json_lines(text: TextIO, reading: Reading) -> Iterator[list[Piece]]:
    number = 1
    for block in _blocks(text, reading):
        lines = block.split("\n")
        yield [piece for piece in enumerate(lines, number) if piece[1] and not piece[1].isspace()]
        number += len(lines) - 1


def json_batches(blocks: Iterable[list[Piece]], reading: Reading) -> Iterator[Batch]:
    reader, found = JsonReader(reading), False
    by_line = "JSON Lines" in reading.findings.formats
    for pieces in blocks:
        if by_line and pieces and max(len(text) for _, text in pieces) > MAX_RECORD_BYTES:
            name = reading.findings.name
            long = [(line, text) for line, text in pieces if len(text) > MAX_RECORD_BYTES]
            yield Batch(rejected=[Rejected(f"{name}:{n}", TOO_LONG, t[:1000]) for n, t in long])
            pieces = [piece for piece in pieces if piece not in long]
        batch = reader.batch(pieces)
        found = found or bool(batch.posts)
        if reader.misfit and not found:
            raise reader.misfit
        yield batch
