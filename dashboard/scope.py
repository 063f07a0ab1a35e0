"""A view applied to a store: what pages, the report and exports all start from."""

import time
from functools import cached_property
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from msgspec.structs import replace

from ..core.durations import DAY, HOUR, MINUTE
from ..core.errors import MoodvaneError
from ..core.post import LABELS
from ..core.settings.dashboard import link_time
from ..store.redis.topics import ALL_POSTS, TrackedTopic
from ..store.search import Selection
from ..store.store import Store
from .buckets import Times, boundaries, cut, step_for
from .view import DETAILS, RANGES, View, read_time, span_text
from .wording import Wording

CLASSES = (*LABELS, "unscored")
CHART_BUCKETS = 150
DEFAULT_RANGE = {"live": "24h", "demo": "6h", "replay": "all"}
STALE_SECONDS = 10 * MINUTE


def wording_for(view: View, language: str = "", zone: str = "") -> Wording:
    """The view's own language and zone, else those given, else English and UTC."""
    name = view.zone or zone or "UTC"
    try:
        found = ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise MoodvaneError(f"unknown time zone {name!r}: use one like Asia/Shanghai") from error
    return Wording("zh" if (view.ui or language).startswith("zh") else "en", found)


class Scope:
    def __init__(self, store: Store, view: View, words: Wording) -> None:
        self.store, self.view, self.words = store, view, words
        self.status = store.status()
        self.wall_clock = time.time()

    @cached_property
    def topics(self) -> dict[str, TrackedTopic]:
        return {tracked.name: tracked for tracked in self.store.topics.all()}

    @cached_property
    def facets(self) -> dict[str, list[str]]:
        """The platforms and the languages that posts have had."""
        pairs = self.store.rollups.facets()
        fields = enumerate(("platform", "language"))
        return {field: sorted({pair[i] for pair in pairs} - {""}) for i, field in fields}

    @property
    def topic(self) -> str:
        return self.view.topic or ALL_POSTS

    def title(self, topic: str) -> str:
        return self.words("all_posts") if topic == ALL_POSTS else topic

    @property
    def stale(self) -> bool:
        """Whether posts should be coming in, and aren't."""
        quiet = self.wall_clock - (self.status.newest or self.wall_clock)
        return self.status.kind != "replay" and quiet > STALE_SECONDS

    @property
    def now(self) -> float:
        """The clock while the stream is live, so that a silence shows; else the newest post."""
        newest = self.status.newest or self.wall_clock
        live = self.status.kind != "replay" and self.wall_clock - newest < DAY
        return max(self.wall_clock, newest) if live else newest

    @property
    def range(self) -> str:
        """The name of the rolling range, or "" where the view has fixed times."""
        if self.view.start or self.view.end:
            return ""
        return self.view.range if self.view.range in RANGES else DEFAULT_RANGE[self.status.kind]

    @cached_property
    def period(self) -> tuple[float, float]:
        view, zone = self.view, self.words.zone
        end = read_time(view.end, zone, is_end=True) if view.end else self.now + 1
        start = read_time(view.start, zone) if view.start else self.status.first or self.now
        if self.range:
            # Whole buckets, so that the picture holds still from one refresh to the next.
            start = end - length if (length := RANGES[self.range]) else start
            edges = boundaries(start, end, self.step(start, end), zone)
            return float(edges[0]), float(edges[-1])
        if start >= end:
            raise MoodvaneError(self.words("backwards", span=self.words.span(start, end)))
        return start, end

    def step(self, start: float, end: float, buckets: int = CHART_BUCKETS) -> int:
        status = self.status
        least = HOUR if start < status.minutes_from else MINUTE
        # Posts with no time of day would pile up at one minute.
        least = DAY if 2 * status.date_only > status.counts.accepted else least
        return step_for(end - start, buckets, least)

    def buckets(self) -> tuple[Times, int]:
        """The period's bucket edges, and their step."""
        # Two to spare, for what rounding a rolling range added.
        step = self.step(*self.period, CHART_BUCKETS + 2)
        return cut(*self.period, step, self.words.zone), step

    @cached_property
    def span(self) -> tuple[float, float]:
        """The selected part of the chart, else all of it."""
        start, _, end = self.view.span.partition("/")
        zone = self.words.zone
        return (read_time(start, zone), read_time(end, zone)) if start else self.period

    def selection(self, **changes: Any) -> Selection:
        """The stored posts that the view is about."""
        view = self.view
        filters = {"topic": self.topic, "label": view.label if view.label in CLASSES else ""}
        for name in ("query", "platform", "language", "author", "thread"):
            filters[name] = getattr(view, name)
        given: dict[str, Any] = {name: value or None for name, value in filters.items()}
        return Selection(**{"start": self.span[0], "end": self.span[1], **given, **changes})

    def link(self, page: str = "", **changes: Any) -> str:
        """The address of a page, this one by default, with the view changed."""
        return f"{page}?{replace(self.view, **changes).to_query()}"

    def topic_link(self, topic: str, span: tuple[float, float] | None = None) -> str:
        """A topic's page. A span is selected, and shown with some time on either side."""
        changes = dict(DETAILS)
        if span:
            start, end = span[0] // MINUTE * MINUTE, span[1] // MINUTE * MINUTE + MINUTE
            margin = max(HOUR, end - start)
            changes["span"] = span_text(start, end)
            changes["start"] = link_time(start - 2 * margin)
            changes["end"] = link_time(end + margin) if end + margin < self.now else ""
        return self.link("topic", topic=topic, **changes)

    def download_link(self, name: str, **changes: Any) -> str:
        settled = {"ui": self.words.language, "zone": self.words.zone.key, "post": ""}
        return self.link(f"download/{name}", workspace=self.store.workspace, **settled, **changes)
