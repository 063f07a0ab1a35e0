"""A threshold that each topic sets for itself."""

from math import inf

from msgspec import Struct

MEMORY_PERIODS = 14
# One day's peak is learned as no more than this multiple of the usual one, so that a real crisis
# doesn't deafen the topic to the next.
CLIP = 3.0


class AdaptiveThreshold(Struct, array_like=True):
    """A multiple of the usual daily peak of some statistic, and never less than a floor.

    Posts are far burstier than any textbook distribution, and by a different amount in each topic.
    The peaks of ordinary days measure that directly.
    """

    floor: float
    margin: float
    # A day, or longer where a day holds few buckets.
    period: float
    # Start with a higher threshold: a few days of history understate a topic's peaks. The margin
    # begins this much wider, and narrows.
    young_margin: float = 0.0
    height: float = 0.0
    usual: float = 0.0
    # The highest value of this period. Detectors raise it.
    peak: float = 0.0
    born: float | None = None
    since: float = 0.0

    def __post_init__(self) -> None:
        self.height = self.height or self.floor

    def move_to(self, time: float) -> None:
        """Learns the peak of a period that has ended. Call it about once an hour.

        A young topic's periods start short, and double.
        """
        if self.born is None:
            self.born = self.since = time
        elif time - self.since >= min(self.period, self.since - self.born):
            most = inf if self.since == self.born else CLIP * self.height / self.margin
            memory = min(time - self.born, MEMORY_PERIODS * self.period)
            self.usual += (min(self.peak, most) - self.usual) * min(
                1.0, (time - self.since) / memory
            )
            self.since, self.peak = time, 0.0
            margin = self.margin * (1 + self.young_margin / (1 + (time - self.born) / self.period))
            self.height = max(self.floor, margin * self.usual)
