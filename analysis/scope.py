"""A query applied to a workspace: what every question starts from."""

import copy
import time
from collections.abc import Callable
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from msgspec.structs import replace

from ..core.durations import DAY, HOUR, MINUTE
from ..core.errors import ParameterError, blaming
from ..core.query import parse
from ..core.settings.topics import Measure
from ..models import load
from ..store.checks import Check, Filters
from ..store.redis.topics import ALL_POSTS, TrackedTopic
from ..store.search import Selection
from ..store.store import Store
from ..store.toward import TopicMeasure
from .buckets import Times, boundaries, cut, step_for
from .query import RANGES, WorkspaceQuery, read_time, read_zone

if TYPE_CHECKING:
    from ..models.scorer import Scorer

CHART_BUCKETS = 150
STALE_SECONDS = 10 * MINUTE


class Scope:
    """Works out the query's period, buckets and posts, as the workspace stands at one moment."""

    def __init__(
        self, store: Store, query: WorkspaceQuery, scorer: "Callable[[], Scorer]" = load
    ) -> None:
        self.store, self.query, self.scorer = store, query, scorer
        self.zone = read_zone(query.timezone)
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

    @cached_property
    def checks(self) -> dict[TopicMeasure, list[Check]]:
        return self.store.checks.by_sample()

    @property
    def filters(self) -> Filters:
        """Those that rollups can apply."""
        return Filters(self.query.platform, self.query.language, self.query.genre)

    def measure(self, topic: str = "") -> Measure:
        """What the figures of a topic, by default the query's, go by."""
        tracked = self.topics.get(topic or self.topic)
        return tracked.measure(self.query.sentiment) if tracked else "mood"

    def check(self) -> None:
        """Refuses a name that the workspace doesn't have, which would pass for "no posts"."""
        query = self.query
        for name, topics in (("topic", [self.topic]), ("compare", query.compare)):
            with blaming(name):
                self.store.topics.named(topics)
        with blaming("query"):
            parse(query.query or "*")
        for field in ("platform", "language"):
            if (asked := getattr(query, field)) and asked not in self.facets[field]:
                seen = ", ".join(self.facets[field]) or "none yet"
                raise ParameterError(field, f"no post has {field} {asked!r}; choose from: {seen}")
        if query.last not in (None, "all") and (query.start or query.end):
            raise ParameterError("last", "give either `last`, or `start` and `end`")

    @property
    def topic(self) -> str:
        return self.query.topic or ALL_POSTS

    @property
    def topic_names(self) -> list[str]:
        """The topics that were asked for, or else all posts and then every topic."""
        asked = [self.query.topic] if self.query.topic else []
        return list(dict.fromkeys([*asked, *self.query.compare])) or [ALL_POSTS, *self.topics]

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
        """The name of the rolling range, or "" where the query has fixed times."""
        return "" if self.query.start or self.query.end else self.query.last or "all"

    @cached_property
    def period(self) -> tuple[float, float]:
        """The start and the end, which is left out, in Unix seconds."""
        query, start, end = self.query, self.status.first or self.now, self.now + 1
        if self.range:
            # Whole buckets, so that the picture holds still from one refresh to the next.
            start = end - length if (length := RANGES[self.range]) else start
            edges = boundaries(start, end, self.step(start, end), self.zone)
            return float(edges[0]), float(edges[-1])
        with blaming("start"):
            start = read_time(str(query.start), self.zone) if query.start else start
        with blaming("end"):
            end = read_time(str(query.end), self.zone, is_end=True) if query.end else end
        if start < end:
            return start, end
        if query.start and query.end:
            raise ParameterError(
                "end", "the period ends before it begins: `end` is not after `start`"
            )
        # "Since noon" is a fair question when the posts stop at eleven, and it has none.
        return (start, start + MINUTE) if query.start else (end - MINUTE, end)

    def within(self, start: float, end: float) -> Self:
        """The same scope over another period."""
        other = copy.copy(self)
        other.period = start, end
        return other

    def asking(self, **changes: Any) -> Self:
        """The same scope and period, with other filters."""
        other = self.within(*self.period)
        other.query = replace(self.query, **changes)
        return other

    def local(self, seconds: float) -> datetime:
        return datetime.fromtimestamp(seconds, self.zone)

    def step(self, start: float, end: float, buckets: int = CHART_BUCKETS) -> int:
        """The smallest step that the rollups allow and that gives no more than `buckets`."""
        status = self.status
        least = HOUR if start < status.minutes_from else MINUTE
        # Posts with no time of day would pile up at one minute.
        least = DAY if 2 * status.date_only > status.counts.accepted else least
        return step_for(end - start, buckets, least)

    def buckets(self) -> tuple[Times, int]:
        """The period's bucket edges, and their step."""
        # Two to spare, for what rounding a rolling range added.
        step = self.step(*self.period, CHART_BUCKETS + 2)
        return cut(*self.period, step, self.zone), step

    def selection(self, **changes: Any) -> Selection:
        """The stored posts that the query is about. Filters pass by their names."""
        filters = {name: getattr(self.query, name, None) for name in Selection.__struct_fields__}
        filters |= {"start": self.period[0], "end": self.period[1], "topic": self.topic}
        given: dict[str, Any] = {
            name: value for name, value in filters.items() if value is not None
        }
        return Selection(**given | changes)
