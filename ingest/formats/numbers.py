"""Counts of likes, reposts and replies, as pages and spreadsheets write them."""

import re
import unicodedata

from ..limits import MAX_COUNT

_GROUPED = re.compile(r"(?<=\d)[,. '](?=\d{3}(?![\de]))")
_COUNT = re.compile(r"(?<![\d-])(\d{1,12}(?:[.,]\d+)?(?:e\+?\d\d?)?) ?([km万w亿]?)")
_UNITS = {"": 1, "k": 10**3, "万": 10**4, "w": 10**4, "m": 10**6, "亿": 10**8}


def count(value: str | int | None) -> int:
    """The number in 1234, "1,234", "1.2万" or "赞[12]", and 0 where there is none."""
    if not value:
        return 0
    if isinstance(value, int):
        return value if 0 < value <= MAX_COUNT else 0
    if value.isdecimal() and len(value) <= 12:
        return int(value)
    found = _COUNT.search(_GROUPED.sub("", unicodedata.normalize("NFKC", value[:40]).lower()))
    if not found or value.startswith(("#", "[{", "['")):  # #DIV/0!, or a list of replies
        return 0
    return count(round(float(found[1].replace(",", ".")) * _UNITS[found[2]]))
