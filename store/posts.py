"""Reading stored posts: the latest, a search, all in order, or some by key."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np
import pyarrow as pa
from msgspec import Struct
from numpy.typing import NDArray

from ..core.text import hashtags
from .columns import SCHEMA, StoredPost, flat, stored_posts
from .redis.blocks import Block, Blocks, unpack
from .redis.seen import Marks, marked_time
from .redis.topic_set import TopicList
from .redis.workspace import Workspace
from .search import Filter, Selection

OLDEST_FIRST = [("time", "ascending"), ("arrival", "ascending")]
NEWEST_FIRST = [("time", "descending"), ("arrival", "descending")]
HASHTAG_SAMPLE = 100_000
SCANNED = 5000

_SHOWN = [name for name in SCHEMA.names if name not in ("searchable", "record_language")]


class Found(Struct):
    total: int
    posts: list[StoredPost]


class Hit(Struct):
    """The rows of one block that a selection takes, with their times."""

    block: Block
    data: bytes
    rows: NDArray[np.intp]
    times: NDArray[np.float64]

    def table(self, columns: Sequence[str]) -> pa.Table:
        return unpack(self.data, columns).take(self.rows)


class Posts:
    def __init__(self, space: Workspace, topics: TopicList) -> None:
        self._blocks, self._marks, self._topics = Blocks(space), Marks(space), topics

    def latest(self, where: Selection, limit: int = 50) -> list[StoredPost]:
        """Newest first."""
        return self._newest(where, limit, count=False).posts

    def search(self, where: Selection, limit: int = 50) -> Found:
        """The exact number of posts, and the newest of them."""
        return self._newest(where, limit, count=True)

    def hashtags(self, where: Selection, limit: int = 10) -> list[tuple[str, int]]:
        """The busiest hashtags with their numbers of posts: an estimate, where there are many."""
        keep, blocks = self._plan(where)
        total = sum(block.size for block in blocks)
        sampled, counts = blocks[:: 1 + total // HASHTAG_SAMPLE], Counter[str]()
        for hit in self._hits(keep, sampled):
            texts = Counter(t for t in hit.table(["searchable"])[0].to_pylist() if "#" in t)
            for text, copies in texts.items():
                counts.update(dict.fromkeys(hashtags(text), copies))
        seen = sum(block.size for block in sampled)
        return [(tag, round(n * total / seen)) for tag, n in counts.most_common(limit)]

    def scan(self, where: Selection) -> Iterator[list[StoredPost]]:
        """Every post, oldest first, a few thousand at a time."""
        return map(self._shown, self.tables(where, _SHOWN))

    def tables(self, where: Selection, columns: Sequence[str]) -> Iterator[pa.Table]:
        """The same, as some of the columns, with "time" and "arrival"."""
        keep, blocks = self._plan(where)
        columns = [*columns, "time", "arrival"]
        hits = self._hits(keep, blocks)
        return in_time_order((hit.block.first, hit.table(columns)) for hit in hits)

    def table(self, where: Selection, columns: Sequence[str]) -> pa.Table:
        return _joined(self.tables(where, columns), columns)

    def get(self, keys: Iterable[bytes]) -> dict[bytes, StoredPost]:
        tables = (table.filter(taken) for _, table, taken in self.holding(list(keys)))
        return {post.key: post for post in self._shown(_joined(tables, _SHOWN))}

    def holding(self, keys: Sequence[bytes]) -> Iterator[tuple[Block, pa.Table, NDArray[np.bool_]]]:
        """Each block with some of these posts, its table, and which rows they are."""
        # A post's seen-mark has its time, and lasts at least as long as the post.
        times = sorted(t for t in map(marked_time, self._marks.read(keys)) if t is not None)
        numbers = np.frombuffer(b"".join(keys), "<u8")
        for block in self._blocks.between(times[0], times[-1]) if times else ():
            near = times[bisect_left(times, block.first)] <= block.last
            if near and (data := self._blocks.data(block)):
                taken = np.isin(flat(unpack(data, ["key"]), "key"), numbers)
                if taken.any():
                    yield block, unpack(data), taken

    def _plan(self, where: Selection) -> tuple[Filter, list[Block]]:
        keep = Filter(where, self._topics)
        return keep, list(filter(keep.may_take, self._blocks.between(where.start, where.end)))

    def _hits(self, keep: Filter, blocks: Iterable[Block]) -> Iterator[Hit]:
        for block in blocks:
            if data := self._blocks.data(block):
                hit = Hit(block, data, *keep.rows(data))
                if len(hit.rows):
                    yield hit

    def _newest(self, where: Selection, limit: int, count: bool) -> Found:
        keep, blocks = self._plan(where)
        total, hits, times = 0, [], np.empty(0)
        for block in sorted(blocks, key=lambda block: -block.last):
            too_old = len(times) >= limit and (not limit or block.last < times[0])
            if too_old and not count:
                break
            for hit in self._hits(keep, [block]):
                total += len(hit.rows)
                if not too_old:
                    hits.append(hit)
                    times = np.sort(np.append(times, hit.times))[-limit:]
        for hit in hits:
            hit.rows = hit.rows[hit.times >= times[0]]
        table = _joined((hit.table(_SHOWN) for hit in hits if len(hit.rows)), _SHOWN)
        return Found(total, self._shown(table.sort_by(NEWEST_FIRST)[:limit]))

    def _shown(self, table: pa.Table) -> list[StoredPost]:
        return stored_posts(table, self._topics.current().names())


def in_time_order(tables: Iterable[tuple[float, pa.Table]]) -> Iterator[pa.Table]:
    """Sorts tables that overlap. Each comes with a time that no row from there on is before."""
    waiting: list[pa.Table] = []
    earliest = np.inf
    for start, table in chain(tables, [(np.inf, None)]):
        if start > earliest:
            rows = pa.concat_tables(waiting).sort_by(OLDEST_FIRST)
            ready = int(np.searchsorted(flat(rows, "time"), start))
            yield from (rows[at : min(at + SCANNED, ready)] for at in range(0, ready, SCANNED))
            waiting = [rows[ready:]]
            earliest = flat(waiting[0], "time").min(initial=np.inf)
        if table is not None:
            waiting.append(table)
            earliest = min(earliest, flat(table, "time").min())


def _joined(tables: Iterable[pa.Table], columns: Sequence[str]) -> pa.Table:
    parts = [table.select(columns) for table in tables]
    return pa.concat_tables(parts) if parts else SCHEMA.empty_table().select(columns)
