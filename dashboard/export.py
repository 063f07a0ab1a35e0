"""A view's posts or series, or the analyst's corrections, as a file."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

import numpy as np
from msgspec import Struct, convert

from ..api.files import open_writer
from ..core.durations import DAY, HOUR, MINUTE
from ..core.errors import MoodvaneError
from ..core.post import ScoredPost
from ..store.columns import scored_posts_of
from ..store.redis.topics import ALL_POSTS
from .buckets import cut
from .net_sentiment import net_sentiment
from .scope import Scope
from .series import GAP, STATES, TopicSeries, load_series

KINDS = ("posts", "series", "corrections")
STEPS = {"minute": MINUTE, "hour": HOUR, "day": DAY}
BUCKETS_AT_ONCE, MAX_BUCKETS = 2_000, 10_000_000


class SeriesRow(Struct):
    """One bucket of one topic. In a gap, or while the topic was not tracked, counts are null."""

    topic: str
    start: datetime
    end: datetime
    state: str
    posts: int | None = None
    negative: int | None = None
    neutral: int | None = None
    positive: int | None = None
    unscored: int | None = None
    folded: int | None = None
    authors: int | None = None
    # Null also where posts are too few.
    net: float | None = None
    net_margin: float | None = None


def _posts(scope: Scope) -> Iterator[list[ScoredPost]]:
    names = scope.store.topics.current().names()
    columns = ["record", "series", "language", "label", "probabilities"]
    for table in scope.store.posts.tables(scope.selection(), columns):
        yield scored_posts_of(table, names)


def _corrections(scope: Scope) -> Iterator[list[ScoredPost]]:
    yield convert(scope.store.edits.corrections(), list[ScoredPost], from_attributes=True)


def _rows(scope: Scope, series: TopicSeries) -> Iterator[SeriesRow]:
    times = [datetime.fromtimestamp(edge, scope.words.zone) for edge in series.edges.tolist()]
    counts = np.column_stack([series.volume, series.posts, series.folded.sum(1), series.authors])
    moods = np.column_stack(net_sentiment(series.posts, series.folded)).round(1)
    counts[series.states >= GAP] = np.nan
    for i, state in enumerate(series.states.tolist()):
        values = [int(n) if n == n else None for n in counts[i].tolist()]
        values += [n if n == n else None for n in moods[i].tolist()]
        yield SeriesRow(series.topic, times[i], times[i + 1], STATES[state], *values)


def series_rows(scope: Scope, step: int | None = None) -> Iterator[list[SeriesRow]]:
    """The view's topic, or else every topic, in the chart's own buckets unless a step is given."""
    start, end = scope.span
    if step and end - start > MAX_BUCKETS * step:
        raise MoodvaneError(f"that is over {MAX_BUCKETS:,} rows a topic: choose a longer --step")
    step = step or scope.buckets()[1]
    edges = cut(start, end, step, scope.words.zone)
    # A local day's edge can fall inside a rollup, which two pieces would then both count.
    piece = BUCKETS_AT_ONCE if step <= HOUR else len(edges)
    for topic in [scope.topic] if scope.view.topic else [ALL_POSTS, *scope.topics]:
        for first in range(0, len(edges) - 1, piece):
            (series,) = load_series(scope, [topic], edges[first : first + piece + 1])
            yield list(_rows(scope, series))


def export(scope: Scope, kind: str, path: Path | str, step: int | None = None) -> int:
    """Writes one of KINDS, and returns how many rows there were."""
    batches: Iterator[Sequence[Struct]]
    if kind == "series":
        batches = series_rows(scope, step)
    elif kind == "posts":
        batches = _posts(scope)
    else:
        batches = _corrections(scope)
    rows = 0
    with open_writer(path, SeriesRow if kind == "series" else ScoredPost) as write:
        for batch in batches:
            write(batch)
            rows += len(batch)
    return rows
