"""Guesses what the columns that nothing reads may hold, so that the user can map them."""

import re

from ..formats.ids import clean_id, id_time
from ..formats.times import api_time
from .by_values import ATTACHMENT, PERSON, Column, link_field
from .columns import letters
from .detect_times import TIME_WORD
from .names import OTHER_NAMES, SUITS, simple

_NO_NAME = re.compile(r"[\d.,%+\-: ]{1,4}$|-?\d+[.,]\d|true$|false$|[\[{<]|http", re.IGNORECASE)
_DATE = re.compile(r"\d{1,4}[-/.年月]\d\d?[-/.月日 ]|\d\d?:\d\d")
_TOKEN = re.compile(r"[\w.:+/=-]{5,}$", re.ASCII)
_LONGEST_NAME = 70


def guess_fields(unused: list[Column], used: dict[str, Column], texts: list[str]) -> dict[str, str]:
    """From each unused column that may matter, to its likeliest field. `used` is by field."""
    guesses = {}
    for column in unused:
        field = column.first and _guess(column, used, texts)
        if field and not any(column.repeats(other) for other in used.values()):
            # A column with no name goes by its number.
            guesses[column.name if simple(column.name) else str(column.index + 1)] = field
    return guesses


def _guess(column: Column, used: dict[str, Column], texts: list[str]) -> str:
    name, personal = simple(column.name), PERSON.search(column.name)
    attached = ATTACHMENT.search(column.name) and not personal
    if name in OTHER_NAMES or attached:
        return ""
    wordy = letters(column.first) > 2 * letters(texts[: len(column.first)]) and not personal
    if wordy and not _are_id_like(column.first) and column.identifies(texts):
        return "text"
    if name in SUITS or _holds_times(column):
        return ""
    if not personal and "id" not in used and _may_be_id(column, texts):
        return "id"
    return _guess_author(column, used) or ("" if personal else _guess_link(column, used, texts))


def _may_be_id(column: Column, texts: list[str]) -> bool:
    damaged = any(clean_id(cell) is None for cell in column.first)
    return damaged or (_are_id_like(column.first) and column.identifies(texts))


def _guess_author(column: Column, used: dict[str, Column]) -> str:
    unlike = sum(len(cell) > _LONGEST_NAME or bool(_NO_NAME.match(cell)) for cell in column.first)
    known = [used[field] for field in ("author", "author_name") if field in used]
    if column.hint or len(known) == 2 or unlike > len(column.first) / 2:
        return ""
    if not known:
        return "author" if len(column.filled) >= len(column.cells) / 2 else ""
    # A column called "author" or "user" may hold ids or names.
    has_ids = "author" in used and _are_id_like(known[0].first)
    if has_ids == _are_id_like(column.first) or not column.goes_with(known[0].cells):
        return ""
    return "author_name" if has_ids else "author"


def _guess_link(column: Column, used: dict[str, Column], texts: list[str]) -> str:
    if not column.ids and not _are_id_like(column.first):
        return ""
    own = used["id"].cells if "id" in used else [""] * len(texts)
    if field := link_field(column, own, texts)[0]:
        return "" if column.hint and field in used else field
    # Damaged ids, or short ones that recur among the rows' own or that many rows lack.
    recurs = not set(own).isdisjoint(column.filled) and column.cells != own
    alike = "id" not in used or set(map(len, column.first)) <= set(map(len, own))
    sparse = alike and not column.has_links and len(column.filled) < len(column.cells)
    return "parent_id" if recurs or sparse or any(map(id_time, column.first)) else ""


def _are_id_like(cells: list[str]) -> bool:
    """Whether these are tokens, and half of them with digits, as words and most handles aren't."""
    tokens = all(map(_TOKEN.match, cells))
    return tokens and 2 * sum(any(map(str.isdigit, cell)) for cell in cells) >= len(cells)


def _holds_times(column: Column) -> bool:
    """Whether a column holds times. Ten digits may be a user's id, so there the name decides."""
    first = column.first[0]
    named = TIME_WORD.search(column.name) and not PERSON.search(column.name)
    return bool(_DATE.match(first) or (api_time(first) and (named or not first.isdigit())))
