"""Reads from the store what the detectors are fed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from ..core.durations import DAY, MINUTE
from ..core.incident import Finding
from ..core.query import any_of
from ..store.columns import flat, pairs
from ..store.redis.rollup_sums import RollupSums
from ..store.redis.topics import ALL_POSTS, TrackedTopic
from ..store.search import Selection
from ..store.store import Store
from .detectors.bucket import Bucket


def minute_buckets(
    store: Store, start: float, end: float, topics: Sequence[TrackedTopic] | None = None
) -> defaultdict[str, list[Bucket]]:
    """Reads the minutes that have posts, by each topic's own measure. The default includes "*"."""
    topics = [*store.topics.named([ALL_POSTS]), *store.topics.all()] if topics is None else topics
    buckets: defaultdict[str, list[Bucket]] = defaultdict(list)
    for measure in {one.measure() for one in topics}:
        alike = [one for one in topics if one.measure() == measure]
        rows = store.rollups.minutes(start, end, [one.series for one in alike], measure)
        by_series: defaultdict[int, list[Bucket]] = defaultdict(list)
        made = _buckets(rows.time + MINUTE, rows.sums)
        for number, bucket in zip(rows.series.tolist(), made, strict=True):
            by_series[number].append(bucket)
        buckets |= {one.name: by_series[one.series] for one in alike}
    return buckets


def day_buckets(store: Store, topic: str, start: float, end: float) -> list[Bucket]:
    """Reads a topic's days that have posts."""
    days = store.rollups.series([topic], start, end, DAY)
    return [day for day in _buckets(days.times + DAY, days) if day.posts]


def without_date_only(
    store: Store, topic: str, buckets: list[Bucket], start: float, end: float
) -> list[Bucket]:
    """Takes out the posts with no time of day, which all fall in one minute."""
    table = store.posts.table(Selection(start, end, topic), ["time", "date_only"])
    undated = Counter(_minute_ends(flat(table, "time")[flat(table, "date_only")]))
    return [replace(bucket, posts=bucket.posts - undated[bucket.time]) for bucket in buckets]


def word_findings(
    store: Store, topics: Iterable[TrackedTopic], start: float, end: float
) -> dict[str, list[Finding]]:
    """Finds each topic's alert words. Topics with the same words share one search."""
    alike: defaultdict[tuple[str, ...], list[TrackedTopic]] = defaultdict(list)
    for tracked in topics:
        if tracked.topic.alert_words:
            alike[tracked.topic.alert_words].append(tracked)
    findings = {}
    for words, group in alike.items():
        only = group[0].name if len(group) == 1 else None
        table = store.posts.table(Selection(start, end, only, any_of(words)), ["time", "series"])
        rows, series = pairs(table)
        times = flat(table, "time")[rows]
        for tracked in group:
            hits = Counter(_minute_ends(times[series == tracked.series]))
            findings[tracked.name] = [
                Finding("word", time, time - MINUTE, posts, 0) for time, posts in hits.items()
            ]
    return findings


def _minute_ends(times: NDArray[Any]) -> list[float]:
    return list(map(float, (times // MINUTE + 1) * MINUTE))


def _buckets(ends: NDArray[Any], sums: RollupSums) -> Iterable[Bucket]:
    # Deletes can leave a folded count short of what it should be.
    folded = np.maximum(sums.folded, 0)
    columns = ends, sums.volume, folded.sum(-1), folded[..., 0], sums.negativity
    return map(Bucket, *(column.ravel().tolist() for column in columns))
