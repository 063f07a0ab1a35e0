"""Ids: what spreadsheets do to them, and the times that they hold."""

import re
from typing import NamedTuple

from ...core.durations import DAY
from ...core.post import Post
from ...core.weibo_ids import numeric_id

_MISSING = frozenset(["", "nan", "none", "null", "na", "n/a", "<na>", "#n/a", "\\n", "-1", "无"])
_EXPONENT = re.compile(r"\d(?:[.,](\d{1,20})[eE]\+?|[eE]\+)(\d{1,2})")
_GROUPED = re.compile(r"\d{1,3}([,.'\s])\d{3}(?:\1\d{3})+")
_LINK = re.compile(r"(?:/status(?:es)?|/detail|weibo\.c(?:om|n)/(?:\d+|comment|repost))/(\w+)")
_AUTHOR_IN_LINK = re.compile(r"(?:twitter|[/.]x)\.com/(?:#!/)?(?!i/)(\w+)/status|weibo\.com/(\d+)/")
# rtweet puts an x before each id, and Reddit the kind of thing that it names.
_PREFIX = re.compile(r"x(?=\d{5,}$)|t[13]_(?=[0-9a-z]+$)")
# An id is the time since an epoch, then this many other bits.
_SEQUENCE_BITS, _WEIBO_EPOCH, _X_EPOCH_MS = 22, 515_483_463, 1_288_834_974_657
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
    if not text or text.isdigit() or (len(text) > 4 and text.isalnum() and text[0] != "x"):
        return text
    # Tabs, quotes and ="..." are how people keep Excel from reading an id as a number.
    text = text.strip("\ufeff\t\r\n '`\"=")
    if text.lower() in _MISSING:
        return ""
    if prefix := _PREFIX.match(text):
        return text[prefix.end() :]
    if grouped := _GROUPED.fullmatch(text):
        return text.replace(grouped[1], "")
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
    return text if text.isdecimal() else numeric_id(text)


def author_in_link(link: str) -> str:
    """The handle in a link to a tweet, or the user's id in one to a Weibo post."""
    found = _AUTHOR_IN_LINK.search(link)
    return "".join(found.groups("")) if found else ""


def use_numeric_ids(post: Post) -> None:
    """Replaces a Weibo post's short ids, so that it is one post under either spelling."""
    if post.platform == "weibo":
        post.id = _numeric(post.id, post)
        post.parent_id = post.parent_id and _numeric(post.parent_id, post)
        post.conversation_id = post.conversation_id and _numeric(post.conversation_id, post)
        if post.original:
            post.original.id = _numeric(post.original.id, post)


def _numeric(post_id: str, post: Post) -> str:
    if len(post_id) != 9 or not (number := numeric_id(post_id)):
        return post_id
    # An id from after the post was written only looks like one of Weibo's.
    issued = (int(number) >> _SEQUENCE_BITS) + _WEIBO_EPOCH
    return post_id if post.created_at and issued > post.created_at.timestamp() + DAY else number


def id_time(text: str) -> IdTime | None:
    """When a Weibo or X id was issued. Their sizes tell the two apart."""
    text = text.strip()
    if found := _EXPONENT.fullmatch(text):
        number = float(text.replace(",", "."))
        error = 10.0 ** (int(found[2]) - len(found[1] or "")) / 2
    else:
        digits = text if text.isdecimal() else linked_id(clean_id(text) or text.partition(".")[0])
        number, error = float(digits) if digits.isdecimal() else 0, 0
    ticks, error = number // 2**_SEQUENCE_BITS, error / 2**_SEQUENCE_BITS
    if 3.3e15 < number < 7e15:
        return IdTime("weibo", ticks + _WEIBO_EPOCH, error)
    if 1e16 < number < 4e18:
        return IdTime("x", (ticks + _X_EPOCH_MS) // 1000, error / 1000)
    return None
