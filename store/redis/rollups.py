"""Reading the rollups that rollup_writer.py writes."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from ...core.errors import MoodvaneError
from ...core.post import GENRES, Genre
from ...core.settings.topics import MEASURES, Measure
from .distinct_counts import STEPS
from .rollup_rows import CHUNK, HEADER_BYTES, ROW, Numbers, chunk_key, genres_of, index_key
from .rollup_sums import Counts, RollupSums
from .topic_set import TopicList, TrackedTopic
from .workspace import Workspace

MAX_BUCKETS = 20_000_000


class RollupSeries(RollupSums):
    """Sums shaped [topic, bucket]."""

    # When each bucket starts.
    times: NDArray[np.int64]
    # The part of each bucket for which counts are known. Unknown is not the same as zero.
    tracked: NDArray[np.float64]


class Minutes(NamedTuple):
    """A row for each minute and series that has posts, in order of time."""

    time: NDArray[np.int64]
    series: NDArray[np.int64]
    sums: RollupSums


class Rollups:
    def __init__(self, space: Workspace, topics: TopicList) -> None:
        self._space, self._topics = space, topics

    def facets(self) -> list[tuple[str, str]]:
        """Each platform and language that has been seen together."""
        return sorted(self._facets().values())

    def series(
        self,
        names: Sequence[str],
        start: float,
        end: float,
        step: int,
        platform: str | None = None,
        language: str | None = None,
        genre: Genre | None = None,
        measure: Measure | None = None,
        firsts: NDArray[np.int64] | None = None,
    ) -> RollupSeries:
        """Each topic's sums, by `measure` or else by its own.

        A bucket is one step, unless `firsts` counts the steps before each longer one begins.
        """
        if step not in STEPS:
            raise MoodvaneError(f"rollups have steps of {STEPS} seconds, not {step}")
        first, size = _buckets(start, end, step)
        if size * len(names) > MAX_BUCKETS:
            raise MoodvaneError("that is too many buckets: choose a shorter span or a longer step")
        firsts = np.arange(size) if firsts is None else firsts
        sizes = np.diff(firsts, append=size)

        topics, minutes_from = self._topics.named(names), self._space.status().minutes_from
        topic, bucket, rows = self._rows([one.series for one in topics], step, first, size)
        if platform is not None or language is not None or genre is not None:
            facets = self._facets().items()
            codes = [c for c, (p, la) in facets if platform in (None, p) and language in (None, la)]
            wanted = np.isin(rows["facet"], codes)
            wanted &= genre is None or genres_of(rows) == GENRES.index(genre)
            topic, bucket, rows = topic[wanted], bucket[wanted], rows[wanted]
        places = topic * len(firsts) + np.repeat(np.arange(len(firsts)), sizes)[bucket]
        measures = _measures(topics, measure)[topic]
        found = RollupSeries(rows, places, measures, (len(names), len(firsts)))

        times = np.arange(first, first + size) * step
        tracked = np.ones((len(names), size), bool)
        for row, one in zip(tracked, topics, strict=True):
            for since, until in one.untracked:
                row[(times + step > since) & (times <= until)] = False
        if step == STEPS[0]:
            tracked[:, times < minutes_from] = False
        found.times = times[firsts]
        found.tracked = np.add.reduceat(tracked, firsts, axis=1, dtype=np.int64) / sizes
        return found

    def totals(self, names: Sequence[str]) -> Counts:
        """Posts of all time, shaped [topic, class], by each topic's own measure."""
        self._space.status()  # migrates the workspace, if need be
        topics = self._topics.named(names)
        topic, _, rows = self._rows([one.series for one in topics], STEPS[-1], -(2**30), 2**31)
        return RollupSums(rows, topic, _measures(topics, None)[topic], (len(names),)).posts

    def minutes(
        self,
        start: float,
        end: float,
        series: Sequence[int] | None = None,
        measure: Measure = "toward",
    ) -> Minutes:
        """Only the minutes that have posts, for these series or else for all."""
        first, size = _buckets(start, end, STEPS[0])
        if series is None:
            series = [0, *(tracked.series for tracked in self._topics.all())]
        numbers = np.array(sorted(set(series)), np.int64)
        place, bucket, rows = self._rows(numbers.tolist(), STEPS[0], first, size)
        found, found_at = np.unique(bucket * len(numbers) + place, return_inverse=True)
        measures = np.full(len(rows), MEASURES.index(measure))
        bucket, place = np.divmod(found, len(numbers))
        sums = RollupSums(rows, found_at, measures, (len(found),))
        return Minutes((first + bucket) * STEPS[0], numbers[place], sums)

    def sweep_minutes(self, cutoff: float) -> None:
        step, transaction = STEPS[0], self._space.transaction()
        for chunk in self._chunks(step, -np.inf, cutoff // (step * CHUNK) - 1):
            transaction.call("UNLINK", chunk_key(step, chunk))
            transaction.call("ZREM", index_key(step), chunk)
            transaction.update("highest", "status", {"minutes_from": (chunk + 1) * step * CHUNK})
        transaction.commit(frees_memory=True)

    def _rows(
        self, series: list[int], step: int, first: int, size: int
    ) -> tuple[Numbers, Numbers, Numbers]:
        """Stored rows, with each one's place in `series` and its bucket counted from `first`."""
        chunks = self._chunks(step, first // CHUNK, (first + size - 1) // CHUNK) if series else []
        reads = self._space.redis.pipeline()
        for chunk in chunks:
            reads.hmget(self._space.key(chunk_key(step, chunk)), series)
        held = [value[HEADER_BYTES:] if value else b"" for got in reads.execute() for value in got]
        rows = np.frombuffer(b"".join(held), ROW)
        places = np.repeat(np.arange(len(held)), np.fromiter(map(len, held), int) // ROW.itemsize)
        chunk_of, topic = np.divmod(places, max(1, len(series)))
        bucket = np.array(chunks, int)[chunk_of] * CHUNK + rows["bucket"] - first
        within = np.flatnonzero((bucket >= 0) & (bucket < size))
        return topic[within], bucket[within], rows.take(within)

    def _chunks(self, step: int, first: float, last: float) -> list[int]:
        index = self._space.key(index_key(step))
        return list(map(int, self._space.redis.zrangebyscore(index, first, last)))

    def _facets(self) -> dict[int, tuple[str, str]]:
        stored = self._space.redis.hgetall(self._space.key("facets"))
        return {int(code): tuple(msgspec.json.decode(name)) for code, name in stored.items()}


def _buckets(start: float, end: float, step: int) -> tuple[int, int]:
    """The first bucket of a span, and how many it has."""
    return int(start // step), max(0, int(-(-end // step) - start // step))


def _measures(topics: Sequence[TrackedTopic], asked: Measure | None) -> Numbers:
    return np.array([MEASURES.index(one.measure(asked)) for one in topics], int)
