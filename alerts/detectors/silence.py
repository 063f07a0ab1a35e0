"""A source that has paused for much longer than it usually does."""

from msgspec import Struct

from ...core.durations import DAY, HOUR
from ...core.incident import Finding

MARGIN = 4
HALF_LIFE = 7 * DAY
# The pause allowed to a source of which nothing is known. Each sign of life takes a tenth off it.
UNKNOWN_SECONDS = 6 * HOUR


class Pulse(Struct, array_like=True):
    """Remembers the longest recent pause, so a source that sleeps each night is soon let be."""

    # No pause shorter than this is a silence.
    least: float
    last: float = 0.0
    longest: float = 0.0
    beats: int = 0

    def beat(self, time: float) -> None:
        if self.beats:
            pause = time - self.last
            # An outage is learned only up to the point where it became one.
            learned = pause if pause <= self.least else min(pause, self._allowed())
            self.longest = max(self.longest * 0.5 ** (pause / HALF_LIFE), learned)
        self.last, self.beats = time, self.beats + 1

    def silence(self, now: float) -> Finding | None:
        """The finding is dated when the pause became too long."""
        if not self.beats or now - self.last <= self.least:
            return None
        allowed = self._allowed()
        if now - self.last <= allowed:
            return None
        return Finding("silence", self.last + allowed, self.last, allowed, self.longest)

    def _allowed(self) -> float:
        return max(self.least, MARGIN * self.longest, UNKNOWN_SECONDS * 0.9**self.beats)
