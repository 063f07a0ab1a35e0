"""Topics' figures as rows: one for each bucket, or one for the whole period."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any, Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict

from ..core.durations import HOUR
from ..core.errors import ParameterError
from ..core.settings.topics import Measure
from ..store.redis.topics import ALL_POSTS
from .buckets import cut
from .net_sentiment import Floats, net_sentiment, shares_of
from .query import STEP_SECONDS
from .scope import Scope
from .series import GAP, STATES, TopicSeries
from .series_loading import load_series, with_checks
from .topic_summary import TopicSummary, topic_summaries, voice_shares

BUCKETS_AT_ONCE, MAX_BUCKETS = 2_000, 10_000_000
TOPICS_AT_ONCE = 200


class Figures(Struct):
    """One topic over a stretch of time. In a gap, or while it was not tracked, counts are null."""

    topic: str
    start: datetime
    end: datetime
    state: str
    posts: int | None
    # By each post's likeliest label.
    negative: int | None
    neutral: int | None
    positive: int | None
    unscored: int | None
    folded: int | None
    authors: int | None
    # Null also where posts are too few.
    net: float | None
    net_margin: float | None
    net_error: float | None
    # Of scored posts, from 0 to 1, by adding up probabilities. The net comes from these.
    negative_share: float | None
    neutral_share: float | None
    positive_share: float | None
    sentiment: Measure
    checked: int | None
    anger: int | None
    fear: int | None
    sadness: int | None
    joy: int | None
    surprise: int | None
    personal: int | None
    news: int | None
    promotion: int | None


class SummaryRow(Figures):
    """One topic over the whole period."""

    change: float | None
    change_is_clear: bool | None
    change_against: Literal["period before", "first half"] | None
    against_normal: float | None
    share_of_voice: float | None
    incidents: int
    open_incidents: int


class ChartRow(Struct):
    """One bucket of a topic's chart. Null is unknown."""

    topic: str
    start: datetime
    end: datetime
    posts: int | None
    expected: float | None
    expected_low: float | None
    expected_high: float | None
    rolling_net: float | None
    rolling_margin: float | None


def series_rows(scope: Scope) -> Iterator[list[Figures]]:
    """Each topic's counts and net sentiment, bucket by bucket.

    `net` is `positive_share` less `negative_share`, from -100 to 100. Shares add up probabilities,
    so they differ from the counts of labels. `net_margin` is the 95% margin of chance, for judging
    a change. `net_error` adds the model's error, for judging a level or comparing topics.
    Null is unknown, never zero.
    """
    start, end = scope.period
    step = STEP_SECONDS[scope.query.step] if scope.query.step else scope.buckets()[1]
    if end - start > MAX_BUCKETS * step:
        problem = f"that is over {MAX_BUCKETS:,} rows a topic: choose a longer `step`"
        raise ParameterError("step", problem)
    edges = cut(start, end, step, scope.zone)
    # A local day's edge can fall inside a rollup, which two pieces would then both count.
    piece = BUCKETS_AT_ONCE if step <= HOUR else len(edges)
    for topic in scope.topic_names:
        adjustment = None
        if scope.checks:
            (period,) = load_series(scope, [topic], scope.buckets()[0])
            adjustment = with_checks(scope, period).adjustment
        for first in range(0, len(edges) - 1, piece):
            (series,) = load_series(scope, [topic], edges[first : first + piece + 1])
            series = replace(series, adjustment=adjustment)
            yield [Figures(*values) for values in _figures(scope, series)]


def summary_rows(scope: Scope) -> Iterator[list[SummaryRow]]:
    """Each topic over the whole period: all posts (*) first, then the most worrying.

    Topics differ only if their nets are further apart than `net_error` allows.
    `change` is in points of net sentiment, and is clear if chance can't explain it.
    `against_normal` is posts as a multiple of those expected.
    """
    found = topic_summaries(scope, scope.topic_names)
    topics = [one for one in found if one.series.topic != ALL_POSTS]
    shares = voice_shares([one.series for one in topics])[1] if len(topics) > 1 else [np.nan]
    yield [summary_row(scope, one) for one in found if one.series.topic == ALL_POSTS]
    yield [summary_row(scope, *pair) for pair in zip(topics, shares, strict=False)]


def overall_figures(scope: Scope) -> dict[str, Figures]:
    """The figures of `summary_rows` that need no history, by topic."""
    names = scope.topic_names if scope.status.newest is not None else []
    return {
        series.topic: period_figures(scope, with_checks(scope, series))
        for first in range(0, len(names), TOPICS_AT_ONCE)
        for series in load_series(scope, names[first:][:TOPICS_AT_ONCE], scope.buckets()[0])
    }


def period_figures(scope: Scope, series: TopicSeries) -> Figures:
    (values,) = _figures(scope, series.whole)
    return Figures(*values)


def summary_row(scope: Scope, summary: TopicSummary, voice: float = np.nan) -> SummaryRow:
    change, ratio = summary.change, summary.against_normal
    return SummaryRow(
        **asdict(period_figures(scope, summary.series)),
        change=round(change.points, 1) if change else None,
        change_is_clear=change.clear if change else None,
        change_against=("first half" if change.by_halves else "period before") if change else None,
        against_normal=ratio and round(ratio, 2),
        share_of_voice=None if np.isnan(voice) else round(float(voice), 4),
        incidents=len(summary.incidents),
        open_incidents=len(summary.open_incidents),
    )


def chart_rows(scope: Scope) -> Iterator[list[ChartRow]]:
    """What a topic's chart draws: posts against their expected range, and rolling net sentiment."""
    (summary,) = topic_summaries(scope, [scope.topic])
    series, times = summary.series, list(map(scope.local, summary.series.edges.tolist()))
    drawn = np.array([*summary.normal, *series.rolling]).round(1)
    columns = times[:-1], times[1:], _known(series.volume, int), *map(_known, drawn)
    yield [ChartRow(series.topic, *values) for values in zip(*columns, strict=True)]


def _figures(scope: Scope, series: TopicSeries) -> Iterable[tuple[Any, ...]]:
    """The values of `Figures`, for each bucket."""
    times, size = list(map(scope.local, series.edges.tolist())), len(series.states)
    checked = np.histogram(series.adjustment.times if series.adjustment else [], series.edges)[0]
    net, margin = net_sentiment(series.estimated, series.opinions)
    # Release 0.1 gave no emotions or genres, which is not the same as finding none.
    unread = (series.legacy > 0) & ~series.genres.any(1)

    def counts(*columns: Any) -> Iterator[list[Any]]:
        return (_known(np.where(series.states < GAP, column, np.nan), int) for column in columns)

    return zip(
        [series.topic] * size,
        times[:-1],
        times[1:],
        [STATES[state] for state in series.states.tolist()],
        *counts(series.volume, *series.posts.T, series.folded.sum(1), series.authors),
        *(_known(one.round(1)) for one in (net, margin, np.hypot(margin, series.model_error))),
        *map(_known, shares_of(series.estimated).T.round(4)),
        [series.measure] * size,
        *counts(checked, *np.where(unread, np.nan, [*series.emotions.T, *series.genres.T])),
        strict=True,
    )


def _known(values: Floats, kind: type = float) -> list[Any]:
    return [kind(value) if value == value else None for value in values.tolist()]
