"""Finds the columns of ids, parents and authors by their values, where their names are unknown."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice

from ...core.durations import DAY
from ..formats.ids import clean_id, id_time, linked_id
from .columns import Row
from .timing import zone_error

LINK_FIELDS = ("parent_id", "repost_of", "quote_of", "conversation_id")
# What a name hints at, the first that fits.
_LINK_HINTS = {
    "conversation_id": re.compile("root|thread|conversation|根", re.IGNORECASE),
    "quote_of": re.compile("quot|引用", re.IGNORECASE),
    "repost_of": re.compile("retweet|repost|转发|[源原]", re.IGNORECASE),
    "parent_id": re.compile("repl|parent|respon|父|上级|回复", re.IGNORECASE),
}
PERSON = re.compile(
    "user|author|uid|owner|sender|poster|account|用户|作者|博主|者|人", re.IGNORECASE
)
ATTACHMENT = re.compile("media|photo|image|pic|video|place|poll|geo|card|图|视频", re.IGNORECASE)
_LONG_ID = re.compile(r"\d{12,}|[0-9a-f]{16,}|[0-9a-f-]{36}|at://\S+")
_MOST = 0.8


class Column:
    """What the sample's values say of one column."""

    def __init__(self, name: str, index: int, sample: list[Row]) -> None:
        self.name, self.index, self._sample = name, index, sample
        self.hint = next((field for field, hint in _LINK_HINTS.items() if hint.search(name)), "")

    @cached_property
    def cells(self) -> list[str]:
        """One for each row, empty where it holds nothing."""
        return list(self._cells())

    @cached_property
    def first(self) -> list[str]:
        """Its first few values, which are enough to rule most things out."""
        return list(islice(filter(None, self._cells()), 20))

    def _cells(self) -> Iterator[str]:
        cells = (row[self.index][:300].strip() for row in self._sample)
        return ("" if len(cell) < 5 and _is_blank(cell) else cell for cell in cells)

    @cached_property
    def filled(self) -> list[str]:
        return list(filter(None, self.cells))

    @cached_property
    def ids(self) -> list[str]:
        """Each row's long id, bare or in a link. No list unless that is what the column holds."""
        if not any(map(_long_id, self.first[:5])):
            return []
        ids = list(map(_long_id, self.cells))
        return ids if sum(map(bool, ids)) >= _MOST * len(self.filled) else []

    @property
    def has_links(self) -> bool:
        return any(cell.startswith("http") for cell in self.first)

    @property
    def is_rounded(self) -> bool:
        """Whether it holds posts' ids as a spreadsheet leaves them, such as 4.46E+15."""
        first = self.first[0] if self.first else ""
        return clean_id(first) is None and bool(id_time(first)) and not PERSON.search(self.name)

    def repeats(self, other: "Column") -> bool:
        """Whether it holds the same values as another, or the same ids in another form."""
        return self.first == other.first or (bool(self.ids) and self.ids == other.ids)

    def goes_with(self, values: Sequence[str]) -> bool:
        """Whether its cells and these values pair off, nearly one to one."""
        pairs = {pair for pair in zip(self.cells, values, strict=True) if pair[1]}
        sides = {cell for cell, _ in pairs if cell}, {value for _, value in pairs}
        return bool(pairs) and min(map(len, sides)) >= 0.9 * len(pairs)

    def identifies(self, texts: Sequence[str]) -> bool:
        """Whether nearly every row has a value, and rows that share one share their text too."""
        pairs = {(cell, text[:20]) for cell, text in zip(self.cells, texts, strict=True) if cell}
        distinct = len(set(self.filled)) >= 0.95 * len(pairs)
        return distinct and len(self.filled) >= 0.95 * len(self.cells) > 0


def _is_blank(cell: str) -> bool:
    return cell in ("", "0") or clean_id(cell) == ""


def _long_id(cell: str) -> str:
    value = clean_id(cell) or ""
    value = linked_id(value) or value
    return value if _LONG_ID.fullmatch(value) else ""


def own_id(
    columns: list[Column], texts: list[str], row_times: Iterable[float | None]
) -> tuple[int, bool]:
    """The column of the rows' own ids, or -1, and whether the times in them prove it."""
    able = [column for column in columns if column.ids and column.identifies(texts)]
    times = list(row_times) if able else []
    timed = [column for column in able if id_time(next(filter(None, column.ids)))]
    ranked = {(_agreement(one.ids, times), not one.has_links, -one.index): one for one in timed}
    if ranked and max(ranked)[0] >= _MOST:
        return ranked[max(ranked)].index, True
    plain = [
        column
        for column in able
        if not (column.hint or PERSON.search(column.name) or ATTACHMENT.search(column.name))
        and len(set(map(len, filter(None, column.ids)))) == 1
        and not (column in timed and any(times))
    ]
    return (plain[0].index, False) if len({tuple(one.ids) for one in plain}) == 1 else (-1, False)


def _agreement(ids: list[str], times: list[float | None]) -> float:
    """The share of rows whose id was issued at their time, in whatever one zone."""
    zones: Counter[int | None] = Counter()
    for post_id, seconds in zip(ids, times, strict=True):
        if seconds is not None:
            issued = id_time(post_id)
            gap = seconds - issued.seconds if issued else float(2 * DAY)
            # A midnight is most likely a date alone.
            whole_day = seconds % 1800 == 0 and -1.6 * DAY < gap < 0.6 * DAY
            zones[0 if whole_day else zone_error(gap)] += 1
    agreeing = max((count for zone, count in zones.items() if zone is not None), default=0)
    return agreeing / (zones.total() or 1)


def link_field(column: Column, own: list[str], texts: list[str]) -> tuple[str, bool]:
    """The field of a column of other posts' ids, if it is one, and whether that is sure."""
    rows = zip(column.ids, own, texts, strict=False)
    others = [(other, text) for other, post_id, text in rows if other and other != post_id]
    if not others or PERSON.search(column.name) or ATTACHMENT.search(column.name):
        return "", False
    sure = bool(column.hint) or not set(own).isdisjoint(other for other, _ in others)
    if len(others) < sum(map(bool, column.ids)):
        # A thread's root names itself.
        return column.hint or "conversation_id", sure
    marked = sum(text.startswith("RT @") or "//@" in text for _, text in others)
    return column.hint or ("repost_of" if 2 * marked > len(others) else "parent_id"), sure


def author_field(column: Column, link_authors: list[str]) -> str:
    """The author's field that a column is, if it holds the user in each row's own link."""
    pairs = zip(column.cells, link_authors, strict=False)
    same = [cell.lstrip("@").lower() == author.lower() for cell, author in pairs if author]
    if not same or sum(same) < _MOST * len(same):
        return ""
    return "author" if column.first[0].isdigit() else "author_name"
