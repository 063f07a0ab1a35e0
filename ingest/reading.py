"""What the readers of one file share: what was asked of them, and what they found."""

from datetime import datetime

from msgspec import Struct, field

from .claims import Claims
from .options import ReadOptions


class Findings(Struct):
    """How a file was read, for `inspect` and the summary."""

    name: str
    formats: list[str] = []
    encoding: str = ""
    columns: list[str] = []
    # From a field to its column.
    mapping: dict[str, str] = {}
    # Only where the times name no zone, or a wrong one.
    zone: str = ""
    damaged_ids: int = 0
    damaged_characters: int = 0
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
    claims: Claims = field(default_factory=Claims)
