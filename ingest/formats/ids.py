"""Ids: what spreadsheets do to them, and the times that they hold."""

import re
import string
from typing import NamedTuple

_MISSING = frozenset(["", "nan", "none", "null", "na", "n/a", "<na>", "#n/a", "\\n", "-1", "无"])
_EXPONENT = re.compile(r"\d(?:[.,](\d{1,20})[eE]\+?|[eE]\+)(\d{1,2})")
_BID = re.compile(r"[0-9A-Za-z]{9}")
_LINK = re.compile(r"(?:/status(?:es)?|/detail|weibo\.com/\d+)/(\w+)")
_BASE62 = string.digits + string.ascii_lowercase + string.ascii_uppercase
_EXACT_FLOATS = 2**53
# A spreadsheet keeps this many digits of a number, and writes zeros for the rest.
_KEPT_DIGITS = 15


class IdTime(NamedTuple):
    platform: str
    seconds: float
    # How far off `seconds` may be, because the id was rounded.
    error: float


def clean_id(text: str) -> str | None:
    """The id that a cell holds: empty if it has none, None if its digits were lost."""
    if not text or text.isdigit() or (len(text) > 4 and text.isalnum()):
        return text
    # Tabs, quotes and ="..." are how people keep Excel from reading an id as a number.
    text = text.strip("\ufeff\t\r\n '`\"=")
    if text.lower() in _MISSING:
        return ""
    if text.endswith(".0") and text[:-2].isdecimal() and len(text) < 30:
        number = int(text[:-2])
        return None if number > _EXACT_FLOATS and float(number) == number else text[:-2]
    if found := _EXPONENT.fullmatch(text):
        whole = text[0] + (found[1] or "")
        return whole if len(whole) == int(found[2]) + 1 and int(whole) < _EXACT_FLOATS else None
    return text


def lost_digits(post_id: str) -> int:
    """How many digits a spreadsheet has zeroed, if the id looks as if one did."""
    tail = post_id[_KEPT_DIGITS:]
    return len(tail) if not tail.strip("0") and post_id.isdigit() else 0


def linked_id(text: str) -> str:
    """The numeric id in a link to a post, or in the short form of Weibo's links (a bid)."""
    if found := _LINK.search(text):
        text = found[1]
    if text.isdecimal():
        return text
    if not _BID.fullmatch(text):
        return ""
    # Each group of four base-62 digits stands for seven decimal ones.
    number = 0
    for group in (text[0], text[1:5], text[5:]):
        value = sum(_BASE62.index(digit) * 62**place for place, digit in enumerate(group[::-1]))
        if value >= 10**7:
            return ""
        number = number * 10**7 + value
    return str(number)


def id_time(text: str) -> IdTime | None:
    """When a Weibo or X id was issued. Their sizes tell the two apart."""
    text = text.strip()
    if found := _EXPONENT.fullmatch(text):
        number = float(text.replace(",", "."))
        error = 10.0 ** (int(found[2]) - len(found[1] or "")) / 2
    else:
        digits = text if text.isdecimal() else linked_id(clean_id(text) or text.partition(".")[0])
        number, error = float(digits) if digits.isdecimal() else 0, 0
    if 3.3e15 < number < 7e15:
        return IdTime("weibo", number // 2**22 + 515_483_463, error / 2**22)
    if 1e16 < number < 4e18:
        return IdTime("x", (number / 2**22 + 1_288_834_974_657) // 1000, error / 2**22 / 1000)
    return None
