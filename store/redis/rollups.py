"""Reading the rollups that rollup_writer.py writes."""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ...core.errors import MoodvaneError
from .distinct_counts import STEPS
from .rollup_writer import CHUNK, HEADER_BYTES, MEASURES, ROW
from .topic_set import TopicList
from .workspace import Workspace

MAX_BUCKETS = 20_000_000


class RollupSeries(Struct):
    """Counts are shaped [topic, bucket, class]: negative, neutral, positive and unscored."""

    times: NDArray[np.int64]
    posts: NDArray[np.int32]
    # An author is under the class of their first post in the bucket.
    authors: NDArray[np.int32]
    # Each author, and each set of near copies, counts once in ten minutes.
    folded: NDArray[np.int32]
    # [topic, bucket]. False where the counts are unknown, which is not the same as zero.
    tracked: NDArray[np.bool_]


class Minutes(Struct):
    """A row for each minute and series that has posts, in order of time."""

    time: NDArray[np.int64]
    series: NDArray[np.int64]
    posts: NDArray[np.int32]
    folded: NDArray[np.int32]
    # The sum of the probabilities of being negative, in percent, over the folded posts.
    negativity: NDArray[np.int64]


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
    ) -> RollupSeries:
        if step not in STEPS:
            raise MoodvaneError(f"rollups have steps of {STEPS} seconds, not {step}")
        first, size = _buckets(start, end, step)
        if size * len(names) > MAX_BUCKETS:
            raise MoodvaneError("that is too many buckets: choose a shorter span or a longer step")
        topics = self._topics.named(names)
        topic, bucket, rows = self._rows([one.series for one in topics], step, first, size)
        places = topic * size + bucket
        if platform is not None or language is not None:
            facets = self._facets().items()
            codes = [c for c, (p, la) in facets if platform in (None, p) and language in (None, la)]
            wanted = np.isin(rows["facet"], codes)
            places, rows = places[wanted], rows[wanted]
        counts = _sums(places, rows, len(names) * size)

        times = np.arange(first, first + size) * step
        tracked = np.ones((len(names), size), bool)
        for row, one in zip(tracked, topics, strict=True):
            for since, until in one.untracked:
                row[(times + step > since) & (times <= until)] = False
        if step == STEPS[0]:
            tracked[:, times < self._space.status().minutes_from] = False
        posts, authors, folded = counts[:3].reshape(3, len(names), size, 4)
        return RollupSeries(times, posts, authors, folded, tracked)

    def totals(self, names: Sequence[str]) -> NDArray[np.int64]:
        """Posts of all time, shaped [topic, class]."""
        series = [tracked.series for tracked in self._topics.named(names)]
        topic, _, rows = self._rows(series, STEPS[-1], -(2**30), 2**31)
        totals = np.zeros((len(names), 4), np.int64)
        np.add.at(totals, (topic, rows["class"]), rows["counts"][:, 0])
        return totals

    def minutes(self, start: float, end: float, series: Sequence[int] | None = None) -> Minutes:
        """Only the minutes that have posts, for these series or else for all."""
        first, size = _buckets(start, end, STEPS[0])
        if series is None:
            series = [0, *(tracked.series for tracked in self._topics.all())]
        numbers = np.array(sorted(set(series)), np.int64)
        place, bucket, rows = self._rows(numbers.tolist(), STEPS[0], first, size)
        found, found_at = np.unique(bucket * len(numbers) + place, return_inverse=True)
        posts, _, folded, negativity = _sums(found_at, rows, len(found))
        bucket, place = np.divmod(found, len(numbers))
        times = (first + bucket) * STEPS[0]
        return Minutes(times, numbers[place], posts, folded, negativity.sum(axis=1))

    def sweep_minutes(self, cutoff: float) -> None:
        step, transaction = STEPS[0], self._space.transaction()
        for chunk in self._chunks(step, -np.inf, cutoff // (step * CHUNK) - 1):
            transaction.call("UNLINK", f"rollups:{step}:{chunk}")
            transaction.call("ZREM", f"rollups:{step}", chunk)
            transaction.update("highest", "status", {"minutes_from": (chunk + 1) * step * CHUNK})
        transaction.commit(frees_memory=True)

    def _rows(
        self, series: list[int], step: int, first: int, size: int
    ) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """Stored rows, with each one's place in `series` and its bucket counted from `first`."""
        chunks = self._chunks(step, first // CHUNK, (first + size - 1) // CHUNK) if series else []
        reads = self._space.redis.pipeline()
        for chunk in chunks:
            reads.hmget(self._space.key(f"rollups:{step}:{chunk}"), series)
        held = [value[HEADER_BYTES:] if value else b"" for got in reads.execute() for value in got]
        rows = np.frombuffer(b"".join(held), ROW)
        places = np.repeat(np.arange(len(held)), np.fromiter(map(len, held), int) // ROW.itemsize)
        chunk_of, topic = np.divmod(places, max(1, len(series)))
        bucket = np.array(chunks, int)[chunk_of] * CHUNK + rows["bucket"] - first
        within = (bucket >= 0) & (bucket < size)
        return topic[within], bucket[within], rows[within]

    def _chunks(self, step: int, first: float, last: float) -> list[int]:
        index = self._space.key(f"rollups:{step}")
        return list(map(int, self._space.redis.zrangebyscore(index, first, last)))

    def _facets(self) -> dict[int, tuple[str, str]]:
        stored = self._space.redis.hgetall(self._space.key("facets"))
        return {int(code): tuple(msgspec.json.decode(name)) for code, name in stored.items()}


def _buckets(start: float, end: float, step: int) -> tuple[int, int]:
    """The first bucket of a span, and how many it has."""
    return int(start // step), max(0, int(-(-end // step) - start // step))


def _sums(places: NDArray[Any], rows: NDArray[Any], size: int) -> NDArray[np.int32]:
    """Shaped [measure, place, class]."""
    counts = np.zeros((len(MEASURES), size * 4), np.int32)
    cells = places * 4 + rows["class"]
    for measure, sums in enumerate(counts):
        np.add.at(sums, cells, np.ascontiguousarray(rows["counts"][:, measure]))
    return counts.reshape(len(MEASURES), size, 4)
