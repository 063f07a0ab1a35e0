"""Reads one opened file, whatever its format."""

import io
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import TextIO

from ..core.errors import MoodvaneError
from .batch import Batch, NoText, NotPosts, Rejected
from .formats.json_text import Piece, document_pieces, json_kind
from .inputs import Opened
from .json_reader import JsonReader
from .limits import MAX_RECORD_BYTES, TOO_LONG
from .reading import ReadState
from .tables.delimited import delimited_rows, find_separator
from .tables.sheets import workbook_sheets
from .tables.table import table_batches

_BLOCK = 1 << 19


def file_batches(opened: Opened, reading: ReadState) -> Iterator[Batch]:
    """Reads a file. Raises if it has rows, and not one is a post or a notice."""
    understood, first = False, None
    for batch in read_as_it_stands(opened, reading):
        understood = understood or bool(batch.posts or batch.ignored)
        first = first or next(iter(batch.rejected), None)
        yield batch
    if not opened.head.strip():
        reading.findings.passed_over = "it is empty"
    if first and not understood:
        line = first.place.rpartition(":")[2]
        raise MoodvaneError(f"no row can be read. Line {line}: {first.reason}")


def read_as_it_stands(opened: Opened, reading: ReadState) -> Iterator[Batch]:
    """Reads a file in whichever format its content shows, even if it is half written."""
    findings = reading.findings
    if opened.kind == "workbook":
        findings.saw("workbook")
        sheets = workbook_sheets(opened.file, reading.options)
        refusals = []
        for sheet, rows in sheets.items():
            findings.name = f"{opened.name}[{sheet}]" if len(sheets) > 1 else opened.name
            try:
                yield from table_batches(rows, reading, ",")
            except (NoText, NotPosts) as error:  # such as NodeXL's sheet of users
                findings.sheets_passed_over.append(findings.name)
                refusals.append(error)
        if len(refusals) == len(sheets):
            findings.sheets_passed_over.clear()
            raise refusals[0]
        findings.name = opened.name
        return
    if opened.kind == "parquet":
        from .tables.parquet import parquet_rows  # pyarrow is slow to import

        findings.saw("Parquet")
        yield from table_batches(parquet_rows(opened.file), reading, ",")
        return
    encoding = reading.codec(opened.head)
    head = _decoded(opened.head[: 1 << 16], encoding)
    # Only JSON has lines so long that it takes more to see one whole.
    kind = json_kind(head) and json_kind(_decoded(opened.head, encoding))
    text = io.TextIOWrapper(opened.file, encoding, "replace")
    if kind:
        findings.saw("JSON Lines" if kind == "lines" else "JSON")
        values = document_pieces(partial(_read, text, reading))
        yield from _json_batches(_json_lines(text, reading) if kind == "lines" else values, reading)
    else:
        separator = find_separator(head, reading.options.mapping)
        findings.saw("TSV" if separator == "\t" else "CSV")
        lines = chain.from_iterable(map(io.StringIO, _blocks(text, reading)))
        rows = delimited_rows(opened.name, lines, separator)
        yield from table_batches(rows, reading, separator)


def _decoded(data: bytes, encoding: str) -> str:
    return io.TextIOWrapper(io.BytesIO(data), encoding, "replace").read()


def _read(text: TextIO, reading: ReadState, size: int) -> str:
    block = text.read(size)
    reading.findings.damaged_characters += block.count("\ufffd")
    return block


def _blocks(text: TextIO, reading: ReadState) -> Iterator[str]:
    """Reads blocks of whole lines. Of one too long, only enough is kept to show that it is."""
    while block := _read(text, reading, _BLOCK):
        rest = text.readline(MAX_RECORD_BYTES + 1)
        reading.findings.damaged_characters += rest.count("\ufffd")
        block += rest
        if len(rest) > MAX_RECORD_BYTES and not rest.endswith("\n"):
            while (rest := text.readline(_BLOCK)) and not rest.endswith("\n"):
                pass
            block += "\n"
        yield block


def _json_lines(text: TextIO, reading: ReadState) -> Iterator[list[Piece] | Rejected]:
    number = 1
    for block in _blocks(text, reading):
        lines = block.split("\n")
        pieces = [
            piece for piece in enumerate(lines, number) if piece[1] and not piece[1].isspace()
        ]
        # Only the line that ends a block can be longer than the block.
        if pieces and len(pieces[-1][1]) > MAX_RECORD_BYTES:
            line, long = pieces.pop()
            yield Rejected(f"{reading.findings.name}:{line}", TOO_LONG, long[:1000])
        yield pieces
        number += len(lines) - 1


def _json_batches(blocks: Iterable[list[Piece] | Rejected], reading: ReadState) -> Iterator[Batch]:
    reader, found = JsonReader(reading), False
    for block in blocks:
        batch = Batch(rejected=[block]) if isinstance(block, Rejected) else reader.batch(block)
        found = found or bool(batch.posts or batch.ignored)
        if reader.misfit and not found:
            raise reader.misfit
        yield batch
