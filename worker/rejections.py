"""Says in the log that rows are being rejected, and marks the time that they leave unknown."""

import logging
import time
from collections import Counter
from collections.abc import Sequence

from ..core.durations import DAY
from ..core.source_status import Gap
from ..ingest.batch import Rejected
from ..store.store import Store

log = logging.getLogger(__name__)

# One reason is logged at most this often.
QUIET_SECONDS = 60
LATE_GAP = "posts came too late to be counted"


class RejectionLog:
    def __init__(self, store: Store) -> None:
        self._store, self._unsaid = store, Counter[str]()
        self._said_at: dict[str, float] = {}

    def report(self, rejected: Sequence[Rejected], too_late: Sequence[float] = ()) -> None:
        """`too_late` has the times of those that were valid posts."""
        for day in {seconds // DAY for seconds in too_late}:
            self._store.health.add_gap(Gap(day * DAY, (day + 1) * DAY, LATE_GAP))
        self._unsaid.update(row.reason for row in rejected)
        places, now = {row.reason: row.place for row in rejected}, time.monotonic()
        for reason, place in places.items():
            if now >= self._said_at.get(reason, now - QUIET_SECONDS) + QUIET_SECONDS:
                self._said_at[reason] = now
                about = {"rows": self._unsaid.pop(reason), "reason": reason, "latest": place}
                log.warning("rows rejected", extra=about)
