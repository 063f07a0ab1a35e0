"""What a user can tell the readers."""

from typing import Literal

from msgspec import Struct

from ..core.errors import MoodvaneError

DateOrder = Literal["", "dmy", "mdy", "ymd"]


class ReadOptions(Struct, frozen=True):
    """How to read files. Whatever is left empty is worked out from each file."""

    # From a field, such as "text", to the column that holds it.
    mapping: dict[str, str] = {}
    # The zone of times that name none.
    timezone: str = ""
    encoding: str = ""
    date_order: DateOrder = ""
    # When the posts were collected, which settles "今天 08:15" and dates with no year.
    crawled_at: str = ""
    # The platform of posts whose format names none.
    platform: str = ""
    sheet: str = ""

    def __post_init__(self) -> None:
        try:
            "a".encode(self.encoding or "ascii")
        except (LookupError, ValueError):
            problem = f"unknown encoding {self.encoding!r}: give one such as utf-8 or gbk"
            raise MoodvaneError(problem) from None
