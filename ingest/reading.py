"""What the readers of one file share: what was asked of them, and what they found."""

import codecs
from datetime import datetime

from msgspec import Struct, field

from .claims import Claims
from .encoding import encoding_of
from .options import ReadOptions


class Findings(Struct):
    """How a file was read, for `inspect` and the summary."""

    name: str
    formats: list[str] = []
    encoding: str = ""
    columns: list[str] = []
    # From a field to its column.
    mapping: dict[str, str] = {}
    # From a column of unknown name to its field: where its values made that sure, and where
    # they only made it likely, so that it was not read.
    told_by_values: dict[str, str] = {}
    unused: dict[str, str] = {}
    # Mapped columns that this file lacks.
    absent: list[str] = []
    # Only where the times name no zone, or a wrong one.
    zone: str = ""
    damaged_ids: int = 0
    damaged_characters: int = 0
    # What was left out to fit rows to their header, and the place of the first.
    dropped_cells: int = 0
    first_dropped: str = ""
    sheets_passed_over: list[str] = []
    # Why a file in a folder or an archive was not read.
    passed_over: str = ""

    def saw(self, format_name: str) -> None:
        if format_name not in self.formats:
            self.formats.append(format_name)


class ReadState(Struct):
    """What the readers of one file were asked for, and what they share."""

    options: ReadOptions
    findings: Findings
    need_time: bool = True
    labelled: bool = False
    # When a crawler last wrote to the file, if it is being followed.
    written_at: datetime | None = None
    # The file is one of several, which need not all have the mapped columns.
    among_others: bool = False
    claims: Claims = field(default_factory=Claims)

    def codec(self, head: bytes) -> str:
        """The codec to read the file with: the user's, or else the one that its head shows."""
        self.findings.encoding = codecs.lookup(self.options.encoding or encoding_of(head)).name
        return "utf-8-sig" if self.findings.encoding == "utf-8" else self.findings.encoding
