"""What the X source remembers between connections: what it has missed, and what it has spent."""

from typing import Any

from msgspec import Struct

from ...core.durations import DAY


class Hole(Struct):
    """A stretch that the stream missed, still to be searched."""

    start: float
    end: float
    query: str
    page: str = ""


class Cursor(Struct):
    # How far the stream has got, in Unix seconds.
    reached: float = 0
    holes: list[Hole] = []
    day: int = 0
    billed: int = 0
    capped: bool = False

    def add_hole(self, new: Hole) -> None:
        for hole in self.holes:
            if hole.query == new.query and hole.end >= new.start and not hole.page:
                hole.end = new.end
                return
        self.holes.append(new)

    def billed_today(self, now: float) -> int:
        return self.billed if self.day == now // DAY else 0

    def bill(self, answer: dict[str, Any], now: float) -> None:
        """Counts every post that X sends, repeats and included ones too, so as to err high."""
        data, includes = answer.get("data"), answer.get("includes") or {}
        sent = len(data) if isinstance(data, list) else bool(data)
        included = len(includes.get("tweets") or includes.get("posts") or ())
        self.day, self.billed = int(now // DAY), self.billed_today(now) + sent + included
