"""A selection of stored posts, and which rows of a block it takes."""

import math
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct
from numpy.typing import NDArray

from ..core.matcher import Matcher, required_authors, required_literals
from ..core.post import EMOTIONS, GENRES, LABELS, Emotion, Genre, Post
from ..core.query import parse
from ..core.query_tree import Not, Or, Query, Term, signed_terms
from ..core.settings.topics import Measure
from ..core.term_finder import WORD_LETTERS
from ..core.text import fold
from .blocks import Block, Blocks, Rows
from .columns import POST_COLUMNS, any_literal, flat, name_keys, posts_of, with_columns
from .redis.topic_set import ALL_POSTS, TopicList
from .schema import CODED
from .toward import TopicMeasure


def match_table(matcher: Matcher, table: pa.Table) -> list[tuple[int, ...]]:
    """Columns other than the text and the language are read only if a query needs them."""

    def values(name: str) -> Iterator[str]:
        yield from table[name].to_pylist()

    def names(name: str) -> Iterator[str | None]:
        yield from np.array([*CODED[name], None])[flat(table, name)].tolist()

    def posts() -> Iterator[Post]:
        yield from posts_of(table)

    texts, languages = table["searchable"].to_pylist(), table["record_language"].to_pylist()
    author, author_name = map(values, ("author", "author_name"))
    kinds = map(names, ("genre", "emotion"))
    return matcher.match_columns(texts, author, author_name, languages, posts(), *kinds)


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
    genre: Genre | None = None
    emotion: Emotion | None = None
    # What `label` goes by. None is the topic's own measure.
    sentiment: Measure | None = None

    def measure(self, topics: TopicList) -> TopicMeasure:
        (tracked,) = topics.named([ALL_POSTS if self.topic is None else self.topic])
        return TopicMeasure(tracked.series, tracked.measure(self.sentiment))


class Filter:
    def __init__(self, where: Selection, topics: TopicList, blocks: Blocks) -> None:
        self._start, self._end, self._blocks = where.start, where.end, blocks
        self._measure = where.measure(topics)
        self._series = self._measure.series
        self._equal: dict[str, object] = {
            name: getattr(where, name)
            for name in ("platform", "language")
            if getattr(where, name) is not None
        }
        for name in ("thread", "author"):
            if (value := getattr(where, name)) is not None:
                self._equal[f"{name}_key"] = name_keys([value])[0]
        if where.genre is not None:
            self._equal["genre"] = GENRES.index(where.genre)
        if where.emotion is not None:
            self._equal["emotion"] = EMOTIONS.index(where.emotion)
        self._label = None if where.label is None else ("unscored", *LABELS).index(where.label) - 1
        if self._label is not None and self._measure.measure == "mood":
            self._equal["label"], self._label = self._label, None
        self._query = _TextSearch(where.query, blocks) if where.query else None

    def blocks(self) -> list[Block]:
        """The blocks that may hold posts of the selection, oldest first."""
        listed = self._blocks.between(self._start, self._end)
        return [one for one in listed if self._series in np.frombuffer(one.series, np.uint32)]

    def rows(self, block: Block) -> Rows:
        """The rows that it takes. Each test reads its column only for the rows still left."""
        rows, read = block.current(), self._blocks.read
        if block.first < self._start or block.last >= self._end:
            times = flat(read(block, ["time"], rows), "time")
            rows = rows[(times >= self._start) & (times < self._end)]
        for name, value in reversed(self._equal.items()):
            if len(rows):
                equal = pc.equal(read(block, [name], rows)[0], value).fill_null(False)
                rows = rows[equal.to_numpy()]
        if self._series and len(rows):
            lists = read(block, ["series"], rows)[0].combine_chunks()
            places = np.flatnonzero(lists.flatten().to_numpy() == self._series)
            starts = lists.offsets.to_numpy()
            rows = rows[np.searchsorted(starts - starts[0], places.astype(np.int32), "right") - 1]
        if self._label is not None and len(rows):
            labels = self._measure.read(read(block, self._measure.columns, rows)).labels
            rows = rows[labels == self._label]
        return self._query.among(block, rows) if self._query and len(rows) else rows


class _TextSearch:
    """Arrow finds the texts that hold any of a query's words, and the matcher reads only those."""

    def __init__(self, query: str, blocks: Blocks) -> None:
        self._matcher, self._blocks, tree = Matcher([query]), blocks, parse(query)
        terms, needed = [term for term, _ in signed_terms(tree)], required_literals(query)
        words = needed or [term.value for term in terms if term.field in ("text", "hashtag")]
        self._pattern = any_literal(words)
        self._needs_a_word, self._any_word_will_do = bool(needed), _matches_anywhere(tree)
        self._no_word_will_do = isinstance(tree, Not) and _matches_anywhere(tree.part)
        self._authors = required_authors(query) or ()
        # What the matcher reads besides the text.
        self._columns = ["record_language"]
        self._columns += ["author", "author_name"] if "from" in self._matcher.fields else []
        self._columns += [name for name in ("genre", "emotion") if name in self._matcher.fields]
        self._columns += POST_COLUMNS if self._matcher.needs_posts else []

    def among(self, block: Block, rows: Rows) -> Rows:
        read = self._blocks.read
        if self._authors:
            names = read(block, ["author", "author_name"], rows)
            if not len(rows := rows.compress(self._named(names[0]) | self._named(names[1]))):
                return rows
        texts, has_word = read(block, ["searchable"], rows)[0], pa.repeat(False, len(rows))
        if self._pattern:
            has_word = pc.match_substring_regex(texts, self._pattern).combine_chunks()
        if self._no_word_will_do:
            return rows.compress(~has_word.to_numpy(zero_copy_only=False))
        if self._needs_a_word:
            rows = rows.compress(has_word.to_numpy(zero_copy_only=False))
            if self._any_word_will_do or not len(rows):
                return rows
            texts = texts.filter(has_word)
        else:
            # To this query, a text with none of its words is the same as no text.
            texts = pc.if_else(has_word, texts, "")
        table = with_columns(read(block, self._columns, rows), {"searchable": texts})
        return rows.compress(list(map(bool, match_table(self._matcher, table))))

    def _named(self, column: pa.ChunkedArray) -> NDArray[np.bool_]:
        wanted = [name for name in pc.unique(column).to_pylist() if fold(name) in self._authors]
        return np.asarray(pc.is_in(column, pa.array(wanted, pa.string())).to_numpy())


def _matches_anywhere(query: Query) -> bool:
    """Whether it is only a choice of words that need no space around them, as in Chinese."""
    if isinstance(query, Or):
        return all(map(_matches_anywhere, query.parts))
    if not isinstance(query, Term) or query.field != "text" or query.cased:
        return False
    return WORD_LETTERS.isdisjoint(query.value[0] + query.value[-1])
