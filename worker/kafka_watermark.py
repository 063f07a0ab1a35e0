"""How far event time is complete, when partitions are read at different speeds."""

import math
from collections import deque
from typing import NamedTuple

# Producers write to all partitions within this long of each other.
QUIET_SECONDS = 10


class Progress(NamedTuple):
    """One partition, whichever worker has it."""

    watermark: float | None
    # Records that Kafka has and the store has not.
    lag: int


class Watermark:
    """Trails the slowest partition, so that nothing expires under a worker that is late or dead.

    A partition with nothing waiting must not hold the rest back for ever. It is taken to have
    reached where the fastest one was a while ago: anything older would have arrived by now.
    """

    def __init__(self) -> None:
        self._fastest: deque[tuple[float, float]] = deque()
        self._a_while_ago = -math.inf

    def update(self, partitions: list[Progress], now: float) -> float | None:
        """`now` is on the monotonic clock. None means that no time is known to be complete."""
        reached = [-math.inf if one.watermark is None else one.watermark for one in partitions]
        self._fastest.append((now, max(reached)))
        while self._fastest[0][0] <= now - QUIET_SECONDS:
            _, self._a_while_ago = self._fastest.popleft()
        slowest = min(
            own if partition.lag else max(own, self._a_while_ago)
            for own, partition in zip(reached, partitions, strict=True)
        )
        return None if slowest == -math.inf else slowest
