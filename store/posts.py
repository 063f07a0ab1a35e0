"""Reading stored posts: the latest, a search, a sample, all in order, or some by key.

If a block is replaced while it is being read, the question is put again to the new index.
"""

import math
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
import pyarrow as pa
from msgspec import Struct
from msgspec.structs import replace

from ..core.text import hashtags
from .blocks import Block, Blocks, Rows
from .columns import SCHEMA, StoredPost, flat, joined, stored_posts
from .lookup import Lookup
from .ordering import in_time_order
from .redis.topic_set import TopicList
from .redis.transaction import retry_conflicts
from .search import Filter, Selection

T = TypeVar("T")
R = TypeVar("R")

NEWEST_FIRST = [("time", "descending"), ("arrival", "descending")]
HASHTAG_SAMPLE = 100_000
# A sample of very many posts is drawn from this many stretches, so that few row groups are read.
STRETCHES, STRETCH_ROWS = 100, 8000
THREADS = min(4, os.cpu_count() or 1)

_HIDDEN = ("searchable", "record_language", "firsts", "first_copy", "author_key", "thread_key")
_SHOWN = [name for name in SCHEMA.names if name not in (*_HIDDEN, "thread", "edit_time")]


class Found(Struct):
    total: int
    posts: list[StoredPost]


class Hit(Struct):
    """The rows of one block that a selection takes."""

    block: Block
    rows: Rows


class Posts:
    def __init__(self, topics: TopicList, blocks: Blocks, lookup: Lookup) -> None:
        self._topics, self._blocks, self._lookup = topics, blocks, lookup

    def latest(self, where: Selection, limit: int = 50) -> list[StoredPost]:
        """The newest posts of a selection, newest first."""
        return retry_conflicts(lambda: self._newest(where, limit, count=False)).posts

    def search(self, where: Selection, limit: int = 50) -> Found:
        """The exact number of posts, and the newest of them."""
        return retry_conflicts(lambda: self._newest(where, limit, count=True))

    def hashtags(self, where: Selection, limit: int = 10) -> list[tuple[str, int]]:
        """The busiest hashtags with their numbers of posts: an estimate, where there are many."""

        def texts() -> tuple[int, list[str]]:
            hits = self.hits(where)
            sample = self.sample(hits, HASHTAG_SAMPLE, ["searchable"])
            return sum(len(hit.rows) for hit in hits), sample[0].to_pylist()

        (total, sample), counts = retry_conflicts(texts), Counter[str]()
        for text, copies in Counter(text for text in sample if "#" in text).items():
            counts.update(dict.fromkeys(hashtags(text), copies))
        return [(tag, round(n * total / len(sample))) for tag, n in counts.most_common(limit)]

    def tables(self, where: Selection, columns: Sequence[str]) -> Iterator[pa.Table]:
        """These columns of every post, with "time" and "arrival", oldest first and in pieces."""
        self._filter(where)  # a bad selection is refused now, not at the first table

        def since(start: float) -> Filter:
            return self._filter(replace(where, start=max(start, where.start)))

        return in_time_order(self._blocks, since, [*columns, "time", "arrival"])

    def table(self, where: Selection, columns: Sequence[str]) -> pa.Table:
        return joined(self.tables(where, columns), columns)

    def get(self, keys: Iterable[bytes]) -> dict[bytes, StoredPost]:
        """Those of these posts that are stored."""
        wanted = list(keys)

        def attempt() -> pa.Table:
            places = self._lookup.locate(wanted)
            tables = in_parallel(lambda at: self._blocks.read(at[0], _SHOWN, at[1]), places)
            return joined(tables, _SHOWN)

        return {post.key: post for post in self._shown(retry_conflicts(attempt))}

    def hits(self, where: Selection) -> list[Hit]:
        """Where a selection's posts are. It and reading them raise Conflict if a block is gone."""
        keep = self._filter(where)
        found = in_parallel(
            lambda block: Hit(block, keep.rows(block).astype(np.int32)), keep.blocks()
        )
        return [hit for hit in found if len(hit.rows)]

    def sample(self, hits: Sequence[Hit], size: int, columns: Sequence[str]) -> pa.Table:
        """Posts drawn at random, and the same ones each time. All of them, if they are so few."""
        total, random = sum(len(hit.rows) for hit in hits), np.random.default_rng(0)
        width = min(total // STRETCHES, STRETCH_ROWS)
        if width < STRETCH_ROWS:
            chosen = np.sort(random.choice(total, min(size, total), replace=False))
        else:
            drawn = np.sort(random.choice(STRETCHES * width, size, replace=False))
            chosen = drawn // width * (total // STRETCHES) + drawn % width
        return self.at(hits, chosen, columns)

    def at(self, hits: Sequence[Hit], chosen: Rows, columns: Sequence[str]) -> pa.Table:
        """The posts at these ascending places among all of the hits' rows."""
        starts = np.cumsum([0, *(len(hit.rows) for hit in hits)])
        parts = np.split(chosen, np.searchsorted(chosen, starts[1:-1]))
        some = [Hit(h.block, h.rows[p - s]) for h, p, s in zip(hits, parts, starts, strict=False)]
        some = [hit for hit in some if len(hit.rows)]
        return joined(
            in_parallel(lambda h: self._blocks.read(h.block, columns, h.rows), some), columns
        )

    def _filter(self, where: Selection) -> Filter:
        return Filter(where, self._topics, self._blocks)

    def _newest(self, where: Selection, limit: int, count: bool) -> Found:
        keep, read = self._filter(where), self._blocks.read
        blocks = sorted(keep.blocks(), key=lambda block: -block.last)
        taken = in_parallel(keep.rows, blocks) if count else map(keep.rows, blocks)
        total, hits, newest, cutoff = 0, [], np.empty(0), -math.inf if limit else math.inf
        for block in blocks:
            if block.last < cutoff and not count:
                break
            total += len(rows := next(taken))
            if block.last >= cutoff and len(rows):
                hits.append((block, rows, flat(read(block, ["time"], rows), "time")))
                newest = np.sort(np.append(newest, hits[-1][2]))[-limit:]
                cutoff = newest[0] if len(newest) == limit else cutoff
        kept = [(block, rows[times >= cutoff]) for block, rows, times in hits]
        kept = [(block, rows) for block, rows in kept if len(rows)]
        table = joined(in_parallel(lambda at: read(at[0], _SHOWN, at[1]), kept), _SHOWN)
        return Found(total, self._shown(table.sort_by(NEWEST_FIRST)[:limit]))

    def _shown(self, table: pa.Table) -> list[StoredPost]:
        return stored_posts(table, self._topics.current().names())


def in_parallel(function: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    """Maps over blocks on a few threads, in order. Arrow reads and filters without the GIL."""
    if len(items) <= THREADS:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(THREADS, "reading") as threads:
        yield from threads.map(function, items)
