"""Which series count each post, and its sentiment toward each.

They are those whose query it matches, and those of what it replies to.
"""

from collections.abc import Mapping
from itertools import chain

import numpy as np
import pyarrow as pa

from ..core.matcher import Matcher
from ..core.post import id_key
from ..core.topics import has_words
from ..models.scorer import Scorer
from ..models.text_batch import TextBatch
from ..store.columns import flat, keys_of, nested, pairs, posts_of, with_columns
from ..store.redis.seen import marked_series
from ..store.redis.topic_set import SeriesRule
from ..store.search import match_table
from ..store.store import Store
from ..store.toward import new_entries, toward_column


class TopicMatcher:
    def __init__(self, store: Store, rules: Mapping[int, SeriesRule], scorer: Scorer) -> None:
        """`rules` are by the series' numbers, ascending."""
        self._lookup, self._scorer = store.lookup, scorer
        self._matcher = Matcher([rule.query for rule in rules.values()])
        self._numbers = np.array(list(rules), np.uint32)
        self._has_words = np.array([has_words(rule.query) for rule in rules.values()])
        self._with_replies = {number for number, rule in rules.items() if rule.replies}

    def assign(self, table: pa.Table, texts: TextBatch | None = None) -> pa.Table:
        """The table with its "series" and "toward" columns. `texts` are its posts', if at hand."""
        return self.with_toward(self.with_series(table), texts)

    def with_toward(self, table: pa.Table, texts: TextBatch | None = None) -> pa.Table:
        """The table with its "toward" column, for the series that it lists."""
        rows, series = pairs(table)
        moods = flat(table, "probabilities").reshape(-1, 3)
        toward = moods[rows]
        if len(asked := np.flatnonzero(self._has_words[self._numbers.searchsorted(series)])):
            posts, queries = rows[asked], self._numbers.searchsorted(series[asked])
            read = moods
            if texts is None:
                distinct, posts = np.unique(posts, return_inverse=True)
                texts, read = TextBatch(posts_of(table.take(distinct)), {}), moods[distinct]
            toward[asked] = self._scorer.toward(texts, read, self._matcher, posts, queries)
        entries = new_entries(toward, moods[rows])
        return with_columns(table, {"toward": toward_column(table, entries)})

    def with_series(self, table: pa.Table) -> pa.Table:
        """The table with its "series" column."""
        matches = match_table(self._matcher, table)
        rows = np.repeat(np.arange(len(table)), np.fromiter(map(len, matches), int))
        series = self._numbers[np.fromiter(chain.from_iterable(matches), int)]
        table = with_columns(table, {"series": nested(rows, series, len(table))})
        return self._add_replies(table) if self._with_replies else table

    def _add_replies(self, table: pa.Table) -> pa.Table:
        links = (table[name].to_pylist() for name in ("platform", "parent_id", "conversation_id"))
        above = list(map(_keys_above, *links))
        wanted = list(set(chain.from_iterable(above)))
        threads = dict(zip(wanted, map(marked_series, self._lookup.marks(wanted)), strict=True))
        assigned = table["series"].to_pylist()
        for key, parents, series in zip(keys_of(table), above, assigned, strict=True):
            joined = self._with_replies.intersection(chain(*map(threads.__getitem__, parents)))
            series += sorted(joined.difference(series))
            threads[key] = [*series, *threads.get(key, ())]
        return with_columns(table, {"series": assigned})


def _keys_above(platform: str, *ids: str) -> list[bytes]:
    return [id_key(platform, id) for id in ids if id]
