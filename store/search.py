"""A selection of stored posts, and which rows of a block it takes."""

import math
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct
from numpy.typing import NDArray

from ..core.matcher import Matcher, required_authors, required_literals
from ..core.post import LABELS, Post
from ..core.query import parse
from ..core.query_tree import signed_terms
from ..core.text import fold
from .columns import flat, pairs, posts_of, with_columns
from .redis.blocks import Block, unpack
from .redis.topic_set import TopicList

MATCHED_COLUMNS = ("searchable", "author", "author_name", "record_language")


def match_table(matcher: Matcher, table: pa.Table) -> list[tuple[int, ...]]:
    """The authors' columns are read only if a query asks who wrote a post."""

    def values(name: str) -> Iterator[str]:
        yield from table[name].to_pylist()

    def posts() -> Iterator[Post]:
        yield from posts_of(table)

    texts, languages = table["searchable"].to_pylist(), table["record_language"].to_pylist()
    return matcher.match_columns(texts, values("author"), values("author_name"), languages, posts())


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
        self._query = _TextSearch(where.query) if where.query else None

    def may_take(self, block: Block) -> bool:
        return self._series in np.frombuffer(block.series, np.uint32)

    def rows(self, data: bytes) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """The rows taken, and their times."""
        table = unpack(data, ["time", *self._equal, *(["series"] if self._series else [])])
        times = flat(table, "time")
        taken = (times >= self._start) & (times < self._end)
        if self._series:
            rows, series = pairs(table)
            taken &= np.bincount(rows[series == self._series], minlength=len(table)) > 0
        for name, value in self._equal.items():
            taken &= pc.equal(table[name], value).to_numpy()
        rows = np.flatnonzero(taken)
        if self._query and len(rows):
            rows = self._query.among(data, rows)
        return rows, times[rows]


class _TextSearch:
    """Arrow finds the texts that hold any of a query's words, and the matcher reads only those."""

    def __init__(self, query: str) -> None:
        self._matcher, terms = Matcher([query]), [term for term, _ in signed_terms(parse(query))]
        needed = required_literals(query)
        words = needed or [term.value for term in terms if term.field in ("text", "hashtag")]
        self._pattern = "|".join("".join(rf"\x{{{ord(c):x}}}" for c in word) for word in words)
        self._needs_a_word = bool(needed)
        self._authors = required_authors(query) or ()
        by_author = any(term.field == "from" for term in terms)
        self._columns = [*MATCHED_COLUMNS] if by_author else ["searchable", "record_language"]
        self._columns += ["record"] if self._matcher.needs_posts else []

    def among(self, data: bytes, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        table = unpack(data, self._columns)
        if self._authors:
            rows = rows[(self._named(table["author"]) | self._named(table["author_name"]))[rows]]
        has_word = pa.repeat(False, len(table))
        if self._pattern:
            has_word = pc.match_substring_regex(table["searchable"], self._pattern).chunk(0)
        if self._needs_a_word:
            rows = rows[has_word.to_numpy(zero_copy_only=False)[rows]]
        else:
            # To this query, a text with none of its words is the same as no text.
            texts = pc.if_else(has_word, table["searchable"].chunk(0), "")
            table = with_columns(table, {"searchable": texts})
        matches = match_table(self._matcher, table.take(rows))
        return rows.compress(list(map(bool, matches)))

    def _named(self, column: pa.ChunkedArray) -> NDArray[np.bool_]:
        wanted = [name for name in pc.unique(column).to_pylist() if fold(name) in self._authors]
        return np.asarray(pc.is_in(column, pa.array(wanted, pa.string())).to_numpy())
