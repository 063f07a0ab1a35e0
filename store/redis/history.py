"""History: a hash of what the models remember of each post, thread, author and hashtag."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...core import metrics
from ...core.history import ENTRY, WINDOW, context_keys
from ...core.post import Post
from ..columns import split_bytes
from .expiry import note_written, written_before
from .transaction import Transaction
from .workspace import Workspace

KEYS = ("history", "entries:written", "contexts:written")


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
        transaction: Transaction,
        keys: Sequence[bytes],
        entries: np.ndarray,
        appends: Mapping[bytes, bytes],
    ) -> None:
        own = split_bytes(entries.tobytes(), ENTRY.itemsize)
        transaction.put("history", dict(zip(keys, own, strict=True)))
        # Workers share these keys, so they are appended to inside the script, never overwritten.
        transaction.update("append", "history", appends, WINDOW * ENTRY.itemsize)
        newest = float(entries["time"].max())
        note_written(transaction, "entries", keys, newest)
        note_written(transaction, "contexts", appends, newest)

    def cut(self, transaction: Transaction, key: bytes, post: Post) -> None:
        """Takes a post's entry out of every context that it joined."""
        places = [key, *filter(None, context_keys(post))]
        transaction.update("cut", "history", dict.fromkeys(places, key), ENTRY.itemsize)

    def clear(self) -> None:
        self._space.redis.unlink(*map(self._space.key, KEYS))

    def sweep(self, cutoff: float) -> None:
        """Removes what is older than the cutoff."""
        for transaction, keys in written_before(self._space, "entries", cutoff):
            transaction.remove("history", keys)
        for transaction, keys in written_before(self._space, "contexts", cutoff):
            transaction.visit("expire", "history", keys, ENTRY.itemsize, cutoff)
