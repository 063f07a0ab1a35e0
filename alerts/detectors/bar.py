"""A threshold that each topic sets for itself."""

from msgspec import Struct

MEMORY_PERIODS = 14
# One day's peak is learned as no more than this multiple of the usual one, so that a real crisis
# doesn't deafen the topic to the next.
CLIP = 4.0


class Bar(Struct, array_like=True):
    """A multiple of the usual daily peak of some statistic, and never less than a floor.

    Posts are far burstier than any textbook distribution, and by a different amount in each topic.
    The peaks of ordinary days measure that directly.
    """

    floor: float
    margin: float
    # A day, or longer where a day holds few buckets.
    period: float
    height: float = 0.0
    usual: float = 0.0
    # The highest value of this period. Detectors raise it.
    peak: float = 0.0
    born: float | None = None
    since: float = 0.0

    def __post_init__(self) -> None:
        self.height = max(self.floor, self.margin * self.usual)

    def move_to(self, time: float) -> None:
        """Call this about once an hour. A young topic's periods start short, and double."""
        if self.born is None:
            self.born = self.since = time
        elif time - self.since >= min(self.period, self.since - self.born):
            peak = self.peak if self.since == self.born else min(self.peak, self._most())
            memory = min(time - self.born, MEMORY_PERIODS * self.period)
            self.usual += (peak - self.usual) * min(1.0, (time - self.since) / memory)
            self.since, self.peak = time, 0.0
            self.__post_init__()

    def _most(self) -> float:
        return CLIP * self.height / self.margin
