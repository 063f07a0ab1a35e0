"""A topic's rollups in the reader's buckets, with what is known to be missing from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..core.durations import DAY, HOUR, MINUTE
from ..store.redis.topics import ALL_POSTS
from .buckets import Times
from .net_sentiment import (
    MIN_POSTS,
    Floats,
    NetSentiment,
    net_sentiment,
    total_sentiment,
    trailing_sums,
)
from .scope import Scope

# A bucket's state. In the last two nothing is known, which is not the same as no posts.
STATES = ("ok", "partial", "gap", "untracked")
OK, PARTIAL, GAP, UNTRACKED = range(4)

# Past this many rollups for one chart, coarser ones are read and the edges move to suit them.
MAX_ROLLUPS = 100_000
# A silence of the whole stream is a gap once this many posts would usually have come.
SILENCE_POSTS = 100
WINDOW_POSTS, SMOOTH_WINDOW = 100, 8


@dataclass(frozen=True)
class TopicSeries:
    topic: str
    edges: Times  # [n + 1]
    posts: Floats  # [n, 4]: negative, neutral, positive, unscored
    folded: Floats  # the same, with copies and an author's repeats counted once
    authors: Floats  # [n]; NaN where a bucket joins several rollups, whose authors overlap
    states: NDArray[np.int64]  # [n]
    # The same length of time just before, where it was loaded. The rolling window starts in it.
    before: "TopicSeries | None" = None

    @property
    def volume(self) -> Floats:
        return np.where(self.states < GAP, self.posts.sum(1), np.nan)

    @property
    def total(self) -> int:
        return int(self.posts.sum())

    @property
    def tracked(self) -> bool:
        return bool((self.states < GAP).any() or (self.states == GAP).all())

    @cached_property
    def sentiment(self) -> NetSentiment | None:
        return total_sentiment(self.posts, self.folded)

    @cached_property
    def window(self) -> int:
        """How many buckets the rolling sentiment joins: few, where posts are many."""
        scored = self.posts[:, :3].sum(1)
        usual = np.median(scored[scored > 0]) if scored.any() else 1
        smooth = min(np.ceil(WINDOW_POSTS / usual), SMOOTH_WINDOW)
        # A thin topic may reach further back, to have a verdict at all.
        needed = min(np.ceil(2 * MIN_POSTS / usual), len(scored) // 2)
        return int(max(smooth, needed))

    @cached_property
    def rolling(self) -> tuple[Floats, Floats]:
        """Rolling net sentiment and its margin, NaN in gaps and where posts are too few."""
        parts = [self.before, self] if self.before else [self]
        counts = np.concatenate([np.stack([part.posts, part.folded], 1) for part in parts])
        posts, folded = trailing_sums(counts, self.window)[-len(self.posts) :].swapaxes(0, 1)
        # A burst's sentiment shouldn't be drawn on through the silence after it.
        recent = trailing_sums(counts[:, 0].sum(1), -(-self.window // 3))[-len(self.posts) :]
        return net_sentiment(posts * ((self.states < GAP) & (recent > 0))[:, None], folded)


def runs(mask: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """The start and end of each stretch of True."""
    changes = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(changes[::2], changes[1::2], strict=True))


def _grain(scope: Scope, edges: Times, topics: int) -> int:
    """The coarsest rollup that fits the edges; failing that, the finest that can be had."""
    fitting = next(grain for grain in (DAY, HOUR, MINUTE) if not (edges % grain).any())
    expired = edges[0] < scope.status.minutes_from
    for grain in (MINUTE, HOUR):
        affordable = topics * (edges[-1] - edges[0]) <= MAX_ROLLUPS * grain
        needed = np.median(np.diff(edges)) < (HOUR if grain == MINUTE else 2 * DAY)
        if grain >= fitting and (needed or (affordable and not (grain == MINUTE and expired))):
            return grain
    return DAY


def _collection(scope: Scope, edges: Times, stream: Floats) -> NDArray[np.int64]:
    """Each bucket's state as far as collecting goes, given the whole stream's volume."""
    starts, ends, status = edges[:-1], edges[1:], scope.status
    broken = (ends <= (status.first or np.inf)) | (starts > (status.newest or -np.inf))
    for gap in scope.store.health.gaps(int(edges[0]), int(edges[-1])):
        broken |= (starts < gap.end) & (ends > gap.start)
    usual = np.median(stream[stream > 0]) if stream.any() else np.inf
    for start, end in runs(stream == 0):
        broken[start:end] |= (end - start) * usual >= SILENCE_POSTS
    return np.where(broken, np.where(stream > 0, PARTIAL, GAP), OK)


def load_series(scope: Scope, topics: Sequence[str], edges: Times) -> list[TopicSeries]:
    """Reads a series for each topic, under the query's platform and language."""
    grain = _grain(scope, edges, len(topics))
    edges = np.unique(np.append(edges[:-1] // grain, -(-edges[-1] // grain))) * grain
    firsts, sizes = (edges[:-1] - edges[0]) // grain, np.diff(edges) // grain

    def joined(rollups: NDArray[np.generic]) -> Floats:
        return np.add.reduceat(rollups, firsts, axis=1, dtype=np.int64).astype(np.float64)

    extent, query = (int(edges[0]), int(edges[-1]), grain), scope.query
    names = list(dict.fromkeys([ALL_POSTS, *topics]))
    found = scope.store.rollups.series(names, *extent, query.platform, query.language)
    filtered = query.platform or query.language
    stream = scope.store.rollups.series([ALL_POSTS], *extent) if filtered else found
    collection = _collection(scope, edges, joined(stream.posts[:1])[0].sum(1))

    posts, folded, tracked = joined(found.posts), joined(found.folded), joined(found.tracked)
    authors = np.where(sizes == 1, found.authors[:, firsts].sum(-1), np.nan)
    some = (tracked > 0) | posts.any(-1)
    tracking = np.where(tracked == sizes, OK, np.where(some, PARTIAL, UNTRACKED))
    states = np.where(collection == GAP, GAP, np.maximum(tracking, collection))
    rows = [names.index(topic) for topic in topics]
    return [TopicSeries(names[i], edges, posts[i], folded[i], authors[i], states[i]) for i in rows]
