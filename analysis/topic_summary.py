"""Sums up topics over a period, compares them with their past, and ranks them by concern."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core.durations import HOUR, WEEK
from ..core.incident import Incident
from ..store.redis.incidents import Incidents
from .buckets import Times, boundaries
from .expected_volume import HISTORY_SECONDS, expected_volume
from .net_sentiment import MIN_POSTS, Floats, NetSentiment, total_sentiment, trailing_sums
from .scope import Scope
from .series import TopicSeries
from .series_loading import load_series, load_volumes, with_checks

LEAD_IN_BUCKETS = 12
# The part of the period before that must have data, for a comparison with it.
LEAST_BEFORE = 0.25


@dataclass(frozen=True)
class Change:
    points: float
    # Whether it is more than chance would explain.
    clear: bool
    # With too little before the period, its second half is set against its first.
    by_halves: bool


@dataclass(frozen=True)
class TopicSummary:
    series: TopicSeries
    step: int
    # Posts a bucket: the expected, the low and the high of the normal range. NaN while unknown.
    normal: Floats
    change: Change | None
    incidents: list[Incident]

    @property
    def open_incidents(self) -> list[Incident]:
        return [incident for incident in self.incidents if incident.resolved is None]

    @property
    def against_normal(self) -> float | None:
        """Posts as a multiple of those expected, over the buckets that have an expectation."""
        known = np.isfinite(self.normal[0] + self.series.volume)
        observed, expected = self.series.volume[known].sum(), self.normal[0][known].sum()
        return float(observed / max(expected, 1)) if max(observed, expected) >= MIN_POSTS else None

    @property
    def concern(self) -> tuple[bool, bool, float]:
        """Open incidents first; then how surely negative a topic is, how it fell, and how loud."""
        sentiment, change = self.series.sentiment, self.change
        worry = -math.inf
        if sentiment:
            fall = max(-change.points, 0) if change and change.clear else 0
            loudness = math.log2(max(self.against_normal or 1, 1))
            worry = (
                -(sentiment.net + sentiment.error) + 2 * fall + 100 * sentiment.shares[0] * loudness
            )
        waiting = any(not incident.acknowledged for incident in self.open_incidents)
        return waiting, bool(self.open_incidents), worry


def _change(series: TopicSeries) -> Change | None:
    """The model errs much alike on both sides, so neither its error nor checks come into it."""

    def level(part: TopicSeries, buckets: Any = ...) -> NetSentiment | None:
        return total_sentiment(part.sums[buckets], part.opinions[buckets])

    def between(
        earlier: NetSentiment | None, later: NetSentiment | None, by_halves: bool
    ) -> Change | None:
        if earlier is None or later is None:
            return None
        points = later.net - earlier.net
        return Change(points, abs(points) > math.hypot(earlier.margin, later.margin), by_halves)

    if series.before and np.isfinite(series.before.volume).mean() >= LEAST_BEFORE:
        return between(level(series.before), level(series), by_halves=False)
    known = np.flatnonzero(np.isfinite(series.volume))
    first, second = (level(series, half) for half in np.array_split(known, 2))
    return between(first, second, by_halves=True)


def _normal(
    scope: Scope, series: TopicSeries, lead_edges: Times, lead_in: Floats, step: int
) -> Floats:
    # A bucket that is cut short, by the period or by the present, expects that much less.
    seen = np.diff(series.edges.clip(scope.status.first, scope.now + 1)) / step
    counts = series.volume / np.where(seen > 0, seen, np.nan)
    start = int(series.edges[0])
    if step < HOUR:
        normal = expected_volume(counts, start, step, hours_before=lead_in)
    else:
        counts = np.append(lead_in, counts)
        normal = expected_volume(counts, int(lead_edges[0]), min(step, WEEK))
    return np.where(np.isnan(series.volume), np.nan, np.array(normal)[:, -len(seen) :] * seen)


def topic_summaries(scope: Scope, topics: Sequence[str]) -> list[TopicSummary]:
    """Sums up each topic over the period, the most worrying first."""
    edges, step = scope.buckets()
    start, end = int(edges[0]), int(edges[-1])
    reach = max(HISTORY_SECONDS, LEAD_IN_BUCKETS * step)
    lead_edges = boundaries(start - reach, start + 1, max(step, HOUR), scope.zone)[:-1]
    incidents = Incidents(scope.store).between(start, end)
    lead_edges, lead_ins = load_volumes(scope, topics, lead_edges)
    periods = (load_series(scope, topics, each) for each in (edges, edges - (end - start)))
    found = []
    for now, before, lead_in in zip(*periods, lead_ins, strict=True):
        series = with_checks(scope, replace(now, before=before))
        own = [one for one in incidents if one.topic == now.topic and one.kind != "silence"]
        normal = _normal(scope, series, lead_edges, lead_in, step)
        found.append(TopicSummary(series, step, normal, _change(series), own))
    return sorted(found, key=lambda summary: summary.concern, reverse=True)


def voice_shares(all_series: Sequence[TopicSeries], window: int = 1) -> tuple[Floats, Floats]:
    """Each topic's part of all their posts, rolling and in total, while all were tracked."""
    volumes = np.column_stack([series.volume for series in all_series])
    known = np.isfinite(volumes).all(1, keepdims=True)
    volumes = np.where(known, volumes, 0)
    rolling = trailing_sums(volumes, window) * known
    with np.errstate(invalid="ignore"):
        return rolling / rolling.sum(1, keepdims=True), volumes.sum(0) / volumes.sum()
