"""Corrections and deletes, each a batch through rewriting.py."""

import time
from collections.abc import Iterable, Mapping

import msgspec
import numpy as np
import pyarrow as pa

from ..core.errors import MoodvaneError
from ..core.post import LABELS, Label
from .blocks import Blocks
from .carried_words import ERASED, Erased
from .columns import StoredPost, key_numbers, keys_of, posts_of, stored_posts, with_columns
from .lookup import Lookup
from .redis.history import History
from .redis.seen import TOMBSTONE
from .redis.transaction import Transaction, retry_conflicts
from .redis.workspace import Counts, Workspace, add_counts
from .rewriting import Rewriter


class Edits:
    def __init__(self, space: Workspace, blocks: Blocks, lookup: Lookup, rewrite: Rewriter) -> None:
        self._space, self._blocks, self._lookup, self._rewrite = space, blocks, lookup, rewrite

    def correct(self, key: bytes, label: Label) -> None:
        """Gives a post the analyst's label. Its probabilities stay the model's."""
        if not self.correct_all({key: label}):
            raise MoodvaneError("that post is no longer stored, so it can't be corrected")

    def correct_all(self, labels: Mapping[bytes, Label]) -> int:
        """Corrects those of the posts that are stored, in one commit, and returns how many."""

        def relabel(transaction: Transaction, rows: pa.Table) -> pa.Table:
            given = [LABELS.index(labels[key]) for key in keys_of(rows)]
            rows = with_columns(rows, {"label": given, "corrected": [True] * len(rows)})
            corrected = stored_posts(rows, {})
            transaction.put("corrections", {p.key: msgspec.json.encode(p) for p in corrected})
            return rows

        def attempt() -> int:
            transaction = self._space.transaction()
            found = self._rewrite.by_key(transaction, list(labels), relabel)
            transaction.commit()
            return found

        return retry_conflicts(attempt)

    def corrections(self) -> list[StoredPost]:
        """Every corrected post, oldest first. They are kept after the posts have expired."""
        stored = self._space.redis.hvals(self._space.key("corrections"))
        posts = [msgspec.json.decode(post, type=StoredPost) for post in stored]
        return sorted(posts, key=lambda post: (post.created_at, post.key))

    def delete(self, posts: Mapping[bytes, Erased | None]) -> int:
        """Removes the posts, keeps them from coming back, and returns how many were stored.

        Each key comes with what is known of the post in case it is not stored. Its words are
        queued to be taken out of the posts that carry them, which forgetting.py does.
        """

        def attempt() -> int:
            transaction, keys = self._space.transaction(), list(posts)
            self._lookup.fence(transaction)
            marks = dict(zip(keys, self._lookup.marks(keys), strict=True))
            # Another worker may be committing one of them.
            transaction.expect_absent("marks", [key for key in keys if not marks[key]])
            erased, alive = dict(posts), [key for key in keys if marks[key] != TOMBSTONE]

            def remove(transaction: Transaction, rows: pa.Table) -> pa.Table:
                erased.update(zip(keys_of(rows), map(Erased.of, posts_of(rows)), strict=True))
                self.unsay(transaction, rows)
                return rows[:0]

            deleted = self._rewrite.by_key(
                transaction, [key for key in alive if marks[key]], remove
            )
            self.add_tombstones(transaction, alive)
            transaction.remove("corrections", keys)
            transaction.remove("history", keys)
            # A repeat must not replace what is queued, which may be all that knows the words.
            queued = dict(zip(keys, self._space.fetch(ERASED, keys), strict=True))
            new = {key: post for key, post in erased.items() if post and not queued[key]}
            transaction.put(ERASED, {key: msgspec.msgpack.encode(new[key]) for key in new})
            add_counts(transaction, Counts(deleted=deleted))
            transaction.commit(frees_memory=True)
            return deleted

        return retry_conflicts(attempt)

    def add_tombstones(self, transaction: Transaction, keys: Iterable[bytes]) -> None:
        """Marks keys as never to be counted: those of deleted posts, and of applied edits."""
        if len(numbers := key_numbers(keys)):
            now = self._space.status().newest or time.time()
            columns = {"time": np.full(len(numbers), now), "key": numbers}
            table = with_columns(None, columns | {"series": [[]] * len(numbers)})
            self._blocks.add(transaction, table, keys_only=True)

    def unsay(self, transaction: Transaction, rows: pa.Table) -> None:
        """Takes posts out of the history and the corrections."""
        keys = keys_of(rows)
        for key, post in zip(keys, posts_of(rows), strict=True):
            History(self._space).cut(transaction, key, post)
        transaction.remove("corrections", keys)
