"""A post that comes again: an edit replaces its text, and an earlier copy moves it back in time.

A post ends up at the time of its earliest version with the text of its latest edit, in whatever
order they arrive. That is what a replay gives, which sorts them first.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from msgspec.structs import replace
from numpy.typing import NDArray
from xxhash import xxh3_64_digest

from ..core.durations import DAY
from ..core.history import Recall
from ..core.post import Post, post_key
from ..core.text import own_words
from ..models.scorer import Scorer
from ..models.scores import Scores
from ..store.columns import (
    HALF,
    flat,
    joined,
    keys_of,
    nested,
    pairs,
    post_columns,
    posts_of,
    with_columns,
)
from ..store.forgetting import without_deleted_words
from ..store.redis.transaction import Transaction, retry_conflicts
from ..store.redis.workspace import Counts, add_counts
from ..store.schema import SCHEMA, with_missing
from ..store.store import Store
from .tabulating import tabulate
from .topic_backfill import note_late_parents
from .topic_matching import TopicMatcher


class Version(NamedTuple):
    post: Post
    # The time of the edit that its text comes from.
    edit_time: float | None = None


def merged(version: Version, others: Iterable[Post]) -> Version:
    """A post, once these other copies and edits of it have been taken in."""
    post, edit_time = version
    for other in others:
        first = min(post, other, key=time_of)
        if other.action == "edit":
            if edit_time is None or time_of(other) >= edit_time:
                post, edit_time = other, time_of(other)
        elif edit_time is None and own_words(first.text) != own_words(post.text):
            post = first
        post = replace(post, created_at=first.created_at, date_only=first.date_only)
    return Version(post, edit_time)


def time_of(post: Post) -> float:
    return post.created_at.timestamp() if post.created_at else 0


def edit_key(edit: Post) -> bytes:
    """Marked once the edit is applied, so that a repeat of it can't undo a later one."""
    return xxh3_64_digest(post_key(edit) + f"{edit.created_at}{edit.text}".encode())


class Editor:
    def __init__(
        self, store: Store, scorer: Scorer, topics: Callable[[Transaction], TopicMatcher]
    ) -> None:
        """`topics` gives the current matcher, and makes the transaction depend on it."""
        self._store, self._scorer, self._topics = store, scorer, topics

    def revise(self, versions: Sequence[Post]) -> None:
        """Applies edits and earlier copies to the stored posts, in one commit."""
        if versions:
            retry_conflicts(lambda: self._revise(versions))

    def score_again(
        self, transaction: Transaction, old: pa.Table, posts: Sequence[Post], recall: Recall | None
    ) -> tuple[pa.Table, Scores]:
        """Stored rows as they would be if these posts were new, in their topics as of now."""
        texts, max_age = self._scorer.read(posts), self._store.settings.context_days * DAY
        scores = self._scorer.score_posts(posts, recall, max_age, texts)
        new = tabulate(posts, texts, scores, self._scorer.id)
        new = self._topics(transaction).assign(new, texts)
        kept = {name: old[name] for name in ("key", "arrival", "first_copy", "edit_time")}
        new = with_columns(new, kept | {"firsts": _same_firsts(old, new)})
        return with_missing(new, SCHEMA.names), scores

    def _revise(self, versions: Sequence[Post]) -> None:
        store, transaction = self._store, self._store.transaction()
        edits = list(dict.fromkeys(edit_key(one) for one in versions if one.action == "edit"))
        fresh = {
            key for key, mark in zip(edits, store.lookup.marks(edits), strict=True) if not mark
        }
        by_key: defaultdict[bytes, list[Post]] = defaultdict(list)
        applied = set[bytes]()
        for one in versions:
            if one.action != "edit" or edit_key(one) in fresh:
                by_key[post_key(one)].append(one)
                fresh.discard(edit_key(one))

        def change(transaction: Transaction, old: pa.Table) -> pa.Table:
            keys, before = keys_of(old), posts_of(old)
            stored = map(Version, before, old["edit_time"].to_pylist())
            after = [merged(one, by_key[key]) for key, one in zip(keys, stored, strict=True)]
            applied.update(
                edit_key(one) for key in keys for one in by_key[key] if one.action == "edit"
            )
            new = self._revised(transaction, old, before, after)
            note_late_parents(store, transaction, new)
            return new

        if by_key:
            store.rewrite.by_key(transaction, list(by_key), change)
            store.edits.add_tombstones(transaction, applied)
            transaction.commit()

    def _revised(
        self, transaction: Transaction, old: pa.Table, before: list[Post], after: list[Version]
    ) -> pa.Table:
        """Only a new text is scored again, and without context."""
        posts = [version.post for version in after]
        offsets = post_columns(posts)["utc_offset"]
        columns = {
            "time": list(map(time_of, posts)),
            "utc_offset": offsets,
            "date_only": [post.date_only for post in posts],
            "edit_time": [version.edit_time for version in after],
        }
        moved = with_columns(old, columns)
        transaction.update("lowest", "status", {"first": min(columns["time"])})
        reworded = np.array(
            [one.text != other.text for one, other in zip(before, posts, strict=True)]
        )
        if not reworded.any():
            return moved
        posts, keys = list(compress(posts, reworded)), keys_of(old.filter(reworded))
        new, scores = self.score_again(transaction, moved.filter(reworded), posts, None)
        # Later replies read the new text's scores, if the old one's were still remembered.
        entries = zip(keys, scores.entries, self._store.fetch("history", keys), strict=True)
        self._store.edits.unsay(transaction, old.filter(reworded))
        transaction.put("history", {key: entry.tobytes() for key, entry, held in entries if held})
        add_counts(transaction, Counts(edited=len(new) - new["edit_time"].null_count))
        new = without_deleted_words(self._store, new)
        return joined([moved.filter(~reworded), new], SCHEMA.names)


def _same_firsts(old: pa.Table, new: pa.Table) -> pa.Array:
    """It is the same author at the same time, so a post is as much of a first as it was.

    In a series that it has just joined, it is as much of one as among all posts, series 0.
    """
    return nested(pairs(new)[0], flat(old, "firsts")[old_pairs(old, new)], len(new))


def old_pairs(old: pa.Table, new: pa.Table) -> NDArray[np.intp]:
    """For each of the new pairs of post and series, the same old one, or else that of series 0."""
    (old_rows, old_series), (rows, series) = pairs(old), pairs(new)
    held, wanted = old_rows << HALF | old_series, rows << HALF | series
    order = np.argsort(held)
    wanted = np.where(np.isin(wanted, held), wanted, rows << HALF)
    return order[np.searchsorted(held, wanted, sorter=order)]
