"""Reads topics' rollups into the reader's buckets, with what is known to be missing from them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from msgspec.structs import astuple
from numpy.typing import NDArray

from ..core.durations import DAY, HOUR, MINUTE
from ..store.redis.rollups import RollupSeries
from ..store.redis.topics import ALL_POSTS
from ..store.toward import TopicMeasure
from .buckets import Times
from .checked_estimate import adjustment_for
from .net_sentiment import Floats
from .scope import Scope
from .series import GAP, OK, PARTIAL, SUMMED, UNTRACKED, TopicSeries, runs

# Past this many rollups for one chart, coarser ones are read and the edges move to suit them.
MAX_ROLLUPS = 100_000
# A silence of the whole stream is a gap once this many posts would usually have come.
SILENCE_POSTS = 100


def load_series(scope: Scope, topics: Sequence[str], edges: Times) -> list[TopicSeries]:
    """Reads a series for each topic, under the query's measure, platform, language and genre."""
    edges, grain, found, states = _read(scope, topics, edges)
    authors = np.where(np.diff(edges) == grain, found.authors, np.nan)
    sums = {name: getattr(found, name).astype(np.float64, copy=False) for name in SUMMED}

    def series(row: int, topic: str) -> TopicSeries:
        own: dict[str, Any] = {name: values[row] for name, values in sums.items()}
        own |= {"authors": authors[row], "states": states[row]}
        return TopicSeries(topic, scope.measure(topic), edges, **own)

    return [series(*numbered) for numbered in enumerate(topics)]


def load_volumes(scope: Scope, topics: Sequence[str], edges: Times) -> tuple[Times, Floats]:
    """Only the edges as they were read, and each topic's posts, NaN where they are unknown."""
    edges, _, found, states = _read(scope, topics, edges)
    return edges, np.where(states < GAP, found.volume, np.nan)


def with_checks(scope: Scope, series: TopicSeries) -> TopicSeries:
    """A period's series, corrected by the checked posts that can speak for it.

    Those are the ones that pass its filters, and were drawn under the same or wider ones.
    """
    number = scope.topics[series.topic].series if series.topic in scope.topics else 0
    filters, status = scope.filters, scope.status
    checks = [
        check
        for check in scope.checks.get(TopicMeasure(number, series.measure), ())
        if check.label
        and check.frame.filters.takes_in(filters)
        and filters.takes_in(check.post.filters)
    ]
    if not checks:
        return series
    extent, error = (status.first or 0, (status.newest or 0) + 1), series.whole.model_error[0]
    found = adjustment_for(checks, series.edges, extent, series.sums, series.modelled, error)
    return replace(series, adjustment=found)


def _read(
    scope: Scope, topics: Sequence[str], edges: Times
) -> tuple[Times, int, RollupSeries, NDArray[np.int64]]:
    """The edges, moved to suit the rollups; those rollups' step; their sums; and each state."""
    grain = _grain(scope, edges, len(topics))
    edges = np.unique(np.append(edges[:-1] // grain, -(-edges[-1] // grain))) * grain
    extent, firsts = (int(edges[0]), int(edges[-1]), grain), (edges[:-1] - edges[0]) // grain
    read = scope.store.rollups.series
    platform, language, genre = astuple(scope.filters)
    found = read(topics, *extent, platform, language, genre, scope.query.sentiment, firsts)
    stream = read([ALL_POSTS], *extent, firsts=firsts)
    collection = _collection(scope, edges, stream.volume[0].astype(np.float64))

    # Release 0.1 knew no genres, so none of its posts pass that filter.
    tracked = found.tracked * (stream.legacy == 0) if genre else found.tracked
    some = (tracked > 0) | (found.volume > 0)
    tracking = np.where(tracked == 1, OK, np.where(some, PARTIAL, UNTRACKED))
    return edges, grain, found, np.where(collection == GAP, GAP, np.maximum(tracking, collection))


def _grain(scope: Scope, edges: Times, topics: int) -> int:
    """The coarsest rollup that fits the edges; failing that, the finest that can be had."""
    fitting = next((grain for grain in (DAY, HOUR) if not (edges % grain).any()), MINUTE)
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
