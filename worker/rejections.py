"""Says in the log that rows are being rejected, and marks the time that they leave unknown."""

import logging
import time
from collections import Counter

from ..core.durations import DAY
from ..core.source_status import Gap
from ..store.store import Store
from .admission import Admitted

log = logging.getLogger(__name__)

# One reason is logged at most this often.
QUIET_SECONDS = 60
LATE_GAP = "posts came too late to be counted"


class RejectionLog:
    def __init__(self, store: Store) -> None:
        self._store, self._unsaid = store, Counter[str]()
        self._said_at: dict[str, float] = {}

    def report(self, admitted: Admitted) -> None:
        for day in {seconds // DAY for seconds in admitted.too_late}:
            self._store.health.add_gap(Gap(day * DAY, (day + 1) * DAY, LATE_GAP))
        self._unsaid.update(row.reason for row in admitted.rejected)
        places, now = {row.reason: row.place for row in admitted.rejected}, time.monotonic()
        for reason, place in places.items():
            if now >= self._said_at.get(reason, now - QUIET_SECONDS) + QUIET_SECONDS:
                self._said_at[reason] = now
                about = {"rows": self._unsaid.pop(reason), "reason": reason, "latest": place}
                log.warning("rows rejected", extra=about)
