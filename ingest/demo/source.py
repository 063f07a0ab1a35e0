"""The demo stream as a live source: two days of history at once, then posts as time passes."""

from collections.abc import Iterator

from ...core.source_status import Gap
from ..batch import Batch
from ..live.source import Clock, Update
from .stream import CRISIS_MINUTES, PLATFORM, demo_posts

HISTORY_SECONDS = 48 * 3600
CRISIS_LEAD_SECONDS = 50 * 60
STEP_SECONDS = 1800


class DemoSource:
    name = "demo"
    platform = PLATFORM

    def check(self) -> None:
        """Checks nothing, since the demo needs nothing."""

    def read(self, cursor: str, clock: Clock) -> Iterator[Update]:
        now = clock.now()
        position, crisis_at = map(float, cursor.split()) if cursor else (0, 0)
        start = max(position, now - HISTORY_SECONDS)
        gap = Gap(position, start, "the demo was not running") if 0 < position < start else None
        # Whoever comes back after the last crisis has faded gets a new one.
        if now - CRISIS_LEAD_SECONDS > crisis_at + CRISIS_MINUTES * 60:
            crisis_at = max(now - CRISIS_LEAD_SECONDS, position)
        yield Update(cursor=f"{start} {crisis_at}", gap=gap)
        while True:
            end = min(start + STEP_SECONDS, max(start, clock.now()))
            yield Update(Batch(list(demo_posts(start, end, crisis_at))), f"{end} {crisis_at}")
            if end < start + STEP_SECONDS:
                clock.sleep(1)
            start = end
