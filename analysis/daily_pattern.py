"""How many posts a topic usually gets at each hour of the day."""

from math import sqrt

from msgspec import Struct

from ..core.durations import DAY, HOUR

MEMORY_DAYS = 7
# An unusual hour is learned as no more than this multiple of what was expected of it. The first
# time that an hour comes round, far less is known about it.
CLIP, FIRST_CLIP = 2.0, 4.0
# No posts where this many were due: nothing was being collected, so the zeros aren't learned.
OUTAGE_POSTS = 30
LEAST_POSTS = 0.1


class DailyPattern(Struct, array_like=True):
    """Learns a mean count for each slot of the day: an hour, or one wide bucket."""

    slot_seconds: float
    means: list[float]
    weights: list[float]
    # The mean of all slots, which steadies a sparse topic's, and how many slots it has seen.
    level: float = 0.0
    age: float = 0.0
    # The slot that is being counted.
    since: float = 0.0
    until: float | None = None
    count: float = 0.0
    # Posts a second that it should have, and whether its time of day has been seen before.
    rate: float = 0.0
    familiar: bool = False
    # Whether there has been enough to expect anything: an hour, or three wide buckets.
    warm: bool = False

    @classmethod
    def for_width(cls, width: float) -> "DailyPattern":
        slot = HOUR if width <= HOUR / 2 else width
        slots = 1 if DAY % slot else int(DAY // slot)
        return cls(slot, [0.0] * slots, [0.0] * slots)

    def add(self, start: float, count: float) -> None:
        """Counts the bucket that begins at `start`, having made `rate` that of its slot."""
        if self.until is None or start >= self.until:
            self._move_to(start)
        self.count += count

    def _move_to(self, start: float) -> None:
        size = self.slot_seconds
        slot, since = int(start // size), start
        if self.until is not None:
            left = round(self.until / size) - 1
            empty = slot - left - 1
            outage = empty * min(self.level, self.rate * size) >= OUTAGE_POSTS
            if not outage:
                self._learn(left, (self.until - self.since) / size)
                self._learn_zeros(left + 1, empty)
                since = slot * size
        self.since, self.until, self.count = since, (slot + 1) * size, 0.0
        here = slot % len(self.means)
        self.rate, self.familiar = self._expected(here) / size, self.weights[here] >= 1
        self.warm = self.age >= (1 if size == HOUR else 3)

    def _expected(self, here: int) -> float:
        means, weights, after = self.means, self.weights, (here + 1) % len(self.means)
        total = means[here] * weights[here] + self.level / 4
        total += (means[here - 1] * weights[here - 1] + means[after] * weights[after]) / 2
        weight = weights[here] + 1 / 4 + (weights[here - 1] + weights[after]) / 2
        # Smoothing must not flatten a sharp peak that comes every day.
        return max(total / weight, means[here], LEAST_POSTS)

    def _learn(self, slot: int, part: float) -> None:
        """Learns from a slot of which this part was watched."""
        count, here = self.count / part, slot % len(self.means)
        if self.age >= 1:
            expected = self.rate * self.slot_seconds
            clip = CLIP if self.familiar else FIRST_CLIP
            count = min(count, clip * expected + 3 * sqrt(expected) + 1)
        self.weights[here] = min(self.weights[here] + part, MEMORY_DAYS)
        self.means[here] += (count - self.means[here]) * part / self.weights[here]
        self.age += part
        self.level += (count - self.level) * part / min(self.age, MEMORY_DAYS * len(self.means))

    def _learn_zeros(self, first: int, empty: int) -> None:
        means, weights, slots = self.means, self.weights, len(self.means)
        for offset in range(min(empty, slots)):
            here, days = (first + offset) % slots, (empty - offset - 1) // slots + 1
            means[here] *= _kept(weights[here], days, MEMORY_DAYS)
            weights[here] = min(weights[here] + days, MEMORY_DAYS)
        self.level *= _kept(self.age, empty, MEMORY_DAYS * slots)
        self.age += empty


def _kept(weight: float, zeros: int, memory: int) -> float:
    """What is left of a mean of this weight after so many zeros."""
    weight = min(weight, memory)
    growing = min(zeros, memory - weight)
    return float(weight / (weight + growing) * (1 - 1 / memory) ** (zeros - growing))
