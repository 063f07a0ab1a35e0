"""Changes to stored posts. Each rewrites their blocks and applies the difference to the rollups."""

from collections.abc import Callable, Sequence

import msgspec
import numpy as np
import pyarrow as pa

from ...core.errors import MoodvaneError
from ...core.post import LABELS, Label
from ..columns import StoredPost, flat, keys_of, posts_of, stored_posts, with_columns
from ..posts import Posts
from .blocks import Blocks
from .history import History
from .rollup_writer import add_rollups
from .seen import TOMBSTONE, Marks
from .transaction import Transaction, retry_conflicts
from .workspace import Counts, Workspace, add_counts


class Edits:
    def __init__(self, space: Workspace, posts: Posts) -> None:
        self._space, self._posts = space, posts
        self._blocks, self._marks, self._history = Blocks(space), Marks(space), History(space)

    def correct(self, key: bytes, label: Label) -> None:
        """Gives a post the analyst's label. Its probabilities stay the model's."""

        def attempt() -> None:
            transaction = self._space.transaction()

            def relabel(row: pa.Table) -> pa.Table:
                row = with_columns(row, {"label": [LABELS.index(label)], "corrected": [True]})
                transaction.put("corrections", {key: msgspec.json.encode(stored_posts(row, {})[0])})
                return row

            if not self._rewrite(transaction, [key], relabel):
                raise MoodvaneError("that post is no longer stored, so it can't be corrected")
            transaction.commit()

        retry_conflicts(attempt)

    def corrections(self) -> list[StoredPost]:
        """They are kept after the posts themselves have expired."""
        stored = self._space.redis.hvals(self._space.key("corrections"))
        posts = [msgspec.json.decode(post, type=StoredPost) for post in stored]
        return sorted(posts, key=lambda post: (post.created_at, post.key))

    def delete(self, keys: Sequence[bytes]) -> int:
        """Removes the posts, keeps them from coming back, and returns how many were stored."""

        def attempt() -> int:
            transaction = self._space.transaction()
            marks = dict(zip(keys, self._marks.read(keys), strict=True))
            unknown = [key for key, mark in marks.items() if not mark]
            # Another worker may be committing one of them.
            transaction.expect_absent("marks", unknown)
            self._marks.add_tombstones(transaction, unknown)
            known = [key for key, mark in marks.items() if mark]
            transaction.put("marks", dict.fromkeys(known, TOMBSTONE))
            transaction.remove("corrections", keys)
            transaction.remove("history", known)
            deleted = self._rewrite(
                transaction, known, lambda rows: self._unsay(transaction, rows)[:0]
            )
            add_counts(transaction, Counts(deleted=deleted))
            transaction.commit(frees_memory=True)
            return deleted

        return retry_conflicts(attempt)

    def replace(self, transaction: Transaction, new: pa.Table, mark: bytes, entry: bytes) -> None:
        """Puts an edited post, a table of one row, in the place of the stored one."""

        def swap(old: pa.Table) -> pa.Table:
            self._unsay(transaction, old)
            # It is the same author at the same time, so it is as much of a first as it was.
            was = dict(zip(flat(old, "series"), flat(old, "firsts"), strict=True))
            firsts = [was.get(series, was[0]) for series in flat(new, "series")]
            kept = {name: flat(old, name) for name in ("arrival", "first_copy")}
            transaction.put("marks", {key: mark})
            transaction.put("history", {key: entry} if self._history.recall([key])[0] else {})
            transaction.remove("corrections", [key])
            return with_columns(new, kept | {"firsts": [firsts]})

        (key,) = keys_of(new)
        add_counts(transaction, Counts(edited=self._rewrite(transaction, [key], swap)))

    def _unsay(self, transaction: Transaction, rows: pa.Table) -> pa.Table:
        for key, post in zip(keys_of(rows), posts_of(rows), strict=True):
            self._history.cut(transaction, key, post)
        return rows

    def _rewrite(
        self, transaction: Transaction, keys: Sequence[bytes], edit: Callable[[pa.Table], pa.Table]
    ) -> int:
        found = 0
        for block, table, taken in self._posts.holding(keys):
            old = table.filter(taken)
            new = edit(old)
            add_rollups(transaction, old, -1)
            add_rollups(transaction, new)
            rows = pa.concat_tables([table.filter(np.logical_not(taken)), new])
            self._blocks.replace(transaction, block, rows.sort_by("arrival"))
            found += len(old)
        return found
