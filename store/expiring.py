"""Seen-marks and history: two hashes with a field for each post, which expire in event time.

Each commit notes the fields that it wrote, in a sorted set scored by the newest post's time. A
sweep then finds what is old with no scan and no Redis TTL.
"""

import struct
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from ..core import metrics
from ..core.history import ENTRY, WINDOW, context_keys
from ..core.post import Post
from .columns import split_bytes
from .transaction import Transaction
from .workspace import Workspace

# The mark of a post that was deleted, so that it can't come back, and of an edit that was applied.
TOMBSTONE = b"x"


def mark(seconds: float, threads: Iterable[int] = ()) -> bytes:
    """A stored post's mark: its time, and those of its series that take in replies."""
    return struct.pack("<d", seconds) + b"".join(struct.pack("<I", series) for series in threads)


def marked_time(value: bytes | None) -> float | None:
    return float(struct.unpack_from("<d", value)[0]) if value and value != TOMBSTONE else None


def marked_threads(value: bytes | None) -> list[int]:
    return [series for (series,) in struct.iter_unpack("<I", (value or b"")[8:])]


class Marks:
    def __init__(self, space: Workspace) -> None:
        self._space = space

    def read(self, keys: Sequence[bytes]) -> list[bytes | None]:
        return self._space.fetch("marks", keys)

    def add(self, change: Transaction, marks: Mapping[bytes, bytes], newest: float) -> None:
        """The transaction fails if another worker has seen one of these posts meanwhile."""
        change.expect_absent("marks", list(marks))
        change.put("marks", marks)
        _note(change, "marks", marks, newest)

    def add_tombstones(self, change: Transaction, keys: Sequence[bytes]) -> None:
        """For what the store has never held. These need not outlast the lateness horizon."""
        if keys:
            change.put("marks", dict.fromkeys(keys, TOMBSTONE))
            _note(change, "tombstones", keys, self._space.status().newest or time.time())

    def sweep_tombstones(self, cutoff: float) -> None:
        for change, keys, _ in _older(self._space, "tombstones", cutoff):
            change.remove("marks", keys)

    def sweep(self, cutoff: float) -> None:
        for change, keys, newest in _older(self._space, "marks", cutoff):
            change.remove("marks", keys)
            change.update("highest", "status", {"marks_from": newest})


class History:
    def __init__(self, space: Workspace) -> None:
        self._space = space

    def recall(self, keys: list[bytes]) -> list[bytes | None]:
        found = self._space.fetch("history", keys)
        misses = found.count(None)
        metrics.CONTEXT_KEYS.labels("miss").inc(misses)
        metrics.CONTEXT_KEYS.labels("hit").inc(len(keys) - misses)
        return found

    def add(
        self,
        change: Transaction,
        keys: Sequence[bytes],
        entries: np.ndarray,
        appends: Mapping[bytes, bytes],
    ) -> None:
        own = split_bytes(entries.tobytes(), ENTRY.itemsize)
        change.put("history", dict(zip(keys, own, strict=True)))
        # Workers share these keys, so they are appended to inside the script, never overwritten.
        change.update("append", "history", appends, WINDOW * ENTRY.itemsize)
        newest = float(entries["time"].max())
        _note(change, "entries", keys, newest)
        _note(change, "contexts", appends, newest)

    def cut(self, change: Transaction, key: bytes, post: Post) -> None:
        places = [key, *filter(None, context_keys(post))]
        change.update("cut", "history", dict.fromkeys(places, key), ENTRY.itemsize)

    def sweep(self, cutoff: float) -> None:
        for change, keys, _ in _older(self._space, "entries", cutoff):
            change.remove("history", keys)
        for change, keys, _ in _older(self._space, "contexts", cutoff):
            change.visit("expire", "history", keys, ENTRY.itemsize, cutoff)


def _note(change: Transaction, name: str, keys: Iterable[bytes], newest: float) -> None:
    if joined := b"".join(keys):
        change.call("ZADD", f"{name}:written", "GT", newest, joined)


def _older(
    space: Workspace, name: str, cutoff: float
) -> Iterator[tuple[Transaction, list[bytes], float]]:
    """Keys noted before the cutoff, a few commits' worth at a time. Each change commits after."""
    notes = f"{name}:written"
    while due := space.redis.zrangebyscore(
        space.key(notes), "-inf", f"({cutoff}", start=0, num=16, withscores=True
    ):
        change = space.transaction()
        change.call("ZREM", notes, *(joined for joined, _ in due))
        keys = split_bytes(b"".join(joined for joined, _ in due), 8)
        yield change, keys, due[-1][1]
        change.commit(frees_memory=True)
