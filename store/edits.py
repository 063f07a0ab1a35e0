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
from .checks import CHECKS
from .columns import key_numbers, keys_of, pairs, posts_of, stored_posts, with_columns
from .labelled import LABELLED, GivenLabel, LabelledPost, keep_labelled, labelled_posts
from .lookup import Lookup
from .redis.history import History
from .redis.seen import TOMBSTONE
from .redis.topic_set import TopicList, TrackedTopic
from .redis.transaction import Transaction, retry_conflicts
from .redis.workspace import Counts, Workspace, add_counts
from .rewriting import Rewriter
from .toward import entries_of, toward_column


class Edits:
    def __init__(
        self, space: Workspace, topics: TopicList, blocks: Blocks, lookup: Lookup, rewrite: Rewriter
    ) -> None:
        self._space, self._blocks, self._lookup, self._rewrite = space, blocks, lookup, rewrite
        self._topics = topics

    def correct(self, key: bytes, label: Label, toward: TrackedTopic | None = None) -> None:
        """Gives a post the analyst's label: as its mood, or toward one of its topics."""
        if not self.correct_all({key: label}, toward):
            where = f"is not in the topic {toward.name!r}" if toward else "is no longer stored"
            raise MoodvaneError(f"that post {where}, so it can't be corrected")

    def correct_all(self, labels: Mapping[bytes, Label], toward: TrackedTopic | None = None) -> int:
        """Corrects those of the posts that it can, in one commit, and returns how many.

        Their probabilities stay the model's.
        """
        done: list[bytes] = []

        def relabel(transaction: Transaction, rows: pa.Table) -> pa.Table:
            indexes = np.array([LABELS.index(labels[key]) for key in keys_of(rows)])
            if toward is None:
                changed = np.arange(len(rows))
                rows = with_columns(rows, {"label": indexes, "corrected": [True] * len(rows)})
            else:
                (places, series), entries = pairs(rows), entries_of(rows)
                changed = places[series == toward.series]
                entries["correction"][series == toward.series] = indexes[changed] + 1
                rows = with_columns(rows, {"toward": toward_column(rows, entries)})
            posts = stored_posts(rows.take(changed), self._topics.current().names())
            given = [
                GivenLabel.of(toward, "toward", labels[post.key], checked=False) if toward else None
                for post in posts
            ]
            keep_labelled(self._space, transaction, posts, given)
            done.extend(post.key for post in posts)
            return rows

        def attempt() -> int:
            done.clear()
            transaction = self._space.transaction()
            self._rewrite.by_key(transaction, list(labels), relabel)
            transaction.commit()
            return len(done)

        return retry_conflicts(attempt)

    def corrections(self) -> list[LabelledPost]:
        """Every corrected or checked post, oldest first. They are kept after the posts expire."""
        return labelled_posts(self._space)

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
            transaction.remove(LABELLED, keys)
            transaction.remove(CHECKS, keys)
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
        """Takes posts out of the history, the corrections and the checks."""
        keys = keys_of(rows)
        for key, post in zip(keys, posts_of(rows), strict=True):
            History(self._space).cut(transaction, key, post)
        transaction.remove(LABELLED, keys)
        transaction.remove(CHECKS, keys)
