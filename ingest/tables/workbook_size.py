"""Measures a workbook before it is loaded.

The loader keeps every cell up to a sheet's last row and column, each with its own copy of its
text. So a tiny file can ask for more memory than there is, which ends the process.
"""

import re
import zipfile
from collections.abc import Iterator
from typing import IO

from ...core.errors import MoodvaneError
from ..limits import MAX_WORKBOOK_BYTES, MAX_WORKBOOK_CELLS

_ADVICE = "save the posts as CSV, which has no such limit"
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c [^>]*?\br=["']([A-Z]{1,9})(\d{1,12})["'][^>]*(?<!/)>""")
_SHARED_CELL = re.compile(rb""" t=["']s["'][^>]*>\s*<(?:\w+:)?v>(\d{1,12})""")
_SHARED_STRING_END = re.compile(rb"</(?:\w+:)?si>")
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(\s[^>]*?)?(/?)>")
_ODS_REPEAT = re.compile(rb"""repeated=["'](\d{1,12})""")


def check_size(file: IO[bytes]) -> None:
    """Raises if the workbook is past the limits. The old .xls can't be: it has 65,536 rows."""
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            _check(0, sum(entry.file_size for entry in archive.infolist()))
            _check(*(_ods_size if "content.xml" in archive.namelist() else _xlsx_size)(archive))
    file.seek(0)


def _check(cells: int, size: int) -> None:
    if cells > MAX_WORKBOOK_CELLS:
        raise MoodvaneError(
            f"its sheets span {cells:,} cells, and the limit is {MAX_WORKBOOK_CELLS:,}: delete any "
            f"stray cell far from the rest (Ctrl+End finds it), or {_ADVICE}"
        )
    if size > MAX_WORKBOOK_BYTES:
        raise MoodvaneError(f"it unpacks to more than {MAX_WORKBOOK_BYTES:,} bytes: {_ADVICE}")


def _xlsx_size(archive: zipfile.ZipFile) -> tuple[int, int]:
    """How many cells the sheets span, and the bytes of the shared strings in them."""
    lengths = [0]
    for name in archive.namelist():
        for block in _blocks(archive, name) if name.lower().endswith("strings.xml") else ():
            first, *rest = map(len, _SHARED_STRING_END.split(block))
            lengths[-1] += first
            lengths += rest
    cells = size = 0
    for name in archive.namelist():
        height = width = 0
        for block in _blocks(archive, name) if "sheets/" in name else ():
            if places := _FILLED_CELL.findall(block):
                columns, rows = zip(*places, strict=True)
                height = max(height, *map(int, set(rows)))
                width = max(width, *map(_column_number, set(columns)))
            size += sum(lengths[int(at) % len(lengths)] for at in _SHARED_CELL.findall(block))
        cells += height * width
    return cells, size


def _ods_size(archive: zipfile.ZipFile) -> tuple[int, int]:
    """How many cells the sheets span. Rows and cells say how often they repeat."""
    cells = height = width = row = column = 0
    for block in _blocks(archive, "content.xml"):
        for tag, attributes, empty in _ODS_TAG.findall(block):
            repeat = int(found[1]) if (found := _ODS_REPEAT.search(attributes)) else 1
            if tag == b"table":
                cells, height, width, row = cells + height * width, 0, 0, 0
            elif tag == b"table-row":
                row, column = row + repeat, 0
            else:
                column += repeat
                if not empty or b"value" in attributes:
                    height, width = row, max(width, column)
    return cells + height * width, 0


def _blocks(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """A part's XML, in blocks that end where a tag closes."""
    rest = b""
    with archive.open(name) as part:
        while block := part.read(1 << 20):
            end = block.rfind(b"</") + 1 or len(block) + 1
            yield rest + block[: end - 1]
            rest = block[end - 1 :]
    yield rest


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))
