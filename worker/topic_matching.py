"""Which series count each post: those whose query it matches, and those of what it replies to."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
import pyarrow as pa

from ..core.matcher import Matcher
from ..core.post import Post, id_key
from ..store.columns import flat, keys_of, nested, posts_of, split_bytes, with_columns
from ..store.redis.seen import Marks, mark, marked_threads, marked_time
from ..store.redis.topic_set import SeriesRule
from ..store.redis.transaction import Transaction
from ..store.redis.workspace import Workspace
from ..store.search import match_table


class TopicMatcher:
    def __init__(self, space: Workspace, rules: Mapping[int, SeriesRule]) -> None:
        self._marks = Marks(space)
        self._matcher = Matcher([rule.query for rule in rules.values()])
        self._numbers = np.array(list(rules), np.uint32)
        self._with_replies = {number for number, rule in rules.items() if rule.replies}

    def assign(self, table: pa.Table) -> pa.Table:
        """The table with its "series" column."""
        matches = match_table(self._matcher, table)
        rows = np.repeat(np.arange(len(table)), np.fromiter(map(len, matches), int))
        series = self._numbers[np.fromiter(chain.from_iterable(matches), int)]
        table = with_columns(table, {"series": nested(rows, series, len(table))})
        return self._add_replies(table) if self._with_replies else table

    def marks(self, table: pa.Table) -> list[bytes]:
        """The seen-mark of each post, which tells later replies what series they join."""
        times = flat(table, "time")
        if not self._with_replies:
            return split_bytes(times.astype("<f8").tobytes(), 8)
        threads = map(self._with_replies.intersection, table["series"].to_pylist())
        return list(map(mark, times, threads))

    def extend_marks(
        self, transaction: Transaction, keys: Sequence[bytes], added: pa.Table
    ) -> None:
        """Notes in the marks of stored posts the series that have just been added to them."""
        if self._with_replies:
            marks = zip(keys, self._marks.read(keys), self.marks(added), strict=True)
            longer = {
                key: old + new[8:]
                for key, old, new in marks
                if old and marked_time(old) is not None and new[8:]
            }
            transaction.put("marks", longer)

    def _add_replies(self, table: pa.Table) -> pa.Table:
        above = list(map(_keys_above, posts_of(table)))
        wanted = list(set(chain.from_iterable(above)))
        threads = dict(zip(wanted, map(marked_threads, self._marks.read(wanted)), strict=True))
        assigned = table["series"].to_pylist()
        for key, parents, series in zip(keys_of(table), above, assigned, strict=True):
            joined = self._with_replies.intersection(chain(*map(threads.__getitem__, parents)))
            series += sorted(joined.difference(series))
            threads[key] = series
        return with_columns(table, {"series": assigned})


def _keys_above(post: Post) -> list[bytes]:
    return [id_key(post.platform, id) for id in (post.parent_id, post.conversation_id) if id]
