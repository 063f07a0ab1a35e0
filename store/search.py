"""A selection of stored posts, and which rows of a block it takes."""

import math

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct
from numpy.typing import NDArray

from ..core.matcher import Matcher, required_authors, required_literals
from ..core.post import LABELS
from ..core.text import fold
from .assigning import MATCHED_COLUMNS, match_table
from .blocks import Block, unpack
from .columns import flat, pairs
from .topic_set import TopicList


class Selection(Struct, frozen=True):
    """Posts from `start` up to but not including `end`, that meet every other field that is set."""

    start: float = -math.inf
    end: float = math.inf
    topic: str | None = None
    query: str | None = None
    platform: str | None = None
    language: str | None = None
    # One of LABELS, or "unscored".
    label: str | None = None
    # A conversation's id.
    thread: str | None = None
    author: str | None = None


class Filter:
    def __init__(self, where: Selection, topics: TopicList) -> None:
        self._start, self._end = where.start, where.end
        self._series = 0 if where.topic is None else topics.named([where.topic])[0].series
        self._equal: dict[str, object] = {
            name: getattr(where, name)
            for name in ("platform", "language", "thread", "author")
            if getattr(where, name) is not None
        }
        if where.label is not None:
            self._equal["label"] = ("unscored", *LABELS).index(where.label) - 1
        self._matcher = Matcher([where.query]) if where.query else None
        self._literals = required_literals(where.query) if where.query else None
        self._authors = required_authors(where.query) if where.query else None

    def may_take(self, block: Block) -> bool:
        return self._series in np.frombuffer(block.series, np.uint32)

    def rows(self, data: bytes) -> tuple[NDArray[np.intp], pa.Table]:
        """The rows taken, and the "time" and "arrival" of each."""
        columns = ["time", "arrival", *self._equal, *(["series"] if self._series else [])]
        table = unpack(data, columns)
        times = flat(table, "time")
        taken = (times >= self._start) & (times < self._end)
        if self._series:
            rows, series = pairs(table)
            taken &= np.bincount(rows[series == self._series], minlength=len(table)) > 0
        for name, value in self._equal.items():
            taken &= pc.equal(table[name], value).to_numpy()
        if self._matcher and taken.any():
            taken = self._matching(self._matcher, data, taken)
        rows = np.flatnonzero(taken)
        return rows, table.select(["time", "arrival"]).take(rows)

    def _matching(
        self, matcher: Matcher, data: bytes, taken: NDArray[np.bool_]
    ) -> NDArray[np.bool_]:
        """Arrow rules out most rows, and the matcher decides on the rest."""
        table = unpack(data, MATCHED_COLUMNS)
        if self._literals:
            pattern = "|".join("".join(rf"\x{{{ord(c):x}}}" for c in one) for one in self._literals)
            taken &= pc.match_substring_regex(table["searchable"], pattern).to_numpy()
        elif self._authors:
            taken &= self._named(table["author"]) | self._named(table["author_name"])
        if taken.any():
            taken[taken] = list(map(bool, match_table(matcher, table.filter(taken))))
        return taken

    def _named(self, column: pa.ChunkedArray) -> NDArray[np.bool_]:
        names = pc.unique(column).to_pylist()
        wanted = [name for name in names if fold(name) in (self._authors or ())]
        return np.asarray(pc.is_in(column, pa.array(wanted, pa.string())).to_numpy())
