"""Words, times and numbers, in the reader's language and time zone."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from ..analysis.buckets import MONTH, YEAR
from ..core.durations import DAY, HOUR, MINUTE, WEEK
from ..core.phrases import PHRASES, phrase
from ..core.settings.alerts import Language

_UNITS = {
    "years": YEAR,
    "months": MONTH,
    "days": DAY,
    "hours": HOUR,
    "minutes": MINUTE,
    "seconds": 1,
}


@dataclass(frozen=True)
class Wording:
    language: Language
    zone: ZoneInfo

    def __call__(self, name: str, /, **values: object) -> str:
        return phrase(name, self.language, **values)

    def name(self, kind: str, code: str) -> str:
        """The name of a platform, a language or the like; its code where we have none."""
        return self(f"{kind}_{code}") if f"{kind}_{code}" in PHRASES else code

    def clock(self, seconds: float, form: str = "time") -> str:
        return self(f"form_{form}", at=datetime.fromtimestamp(seconds, self.zone))

    def span(self, start: float, end: float) -> str:
        if self.clock(start, "hour") == self.clock(end, "hour") == "00:00":
            days = dict.fromkeys([self.clock(start, "date"), self.clock(end - 1, "date")])
            return " – ".join(days)
        same_day = self.clock(start, "date") == self.clock(end, "date")
        return f"{self.clock(start)} – {self.clock(end, 'hour' if same_day else 'time')}"

    def tick(self, seconds: float, step: int) -> str:
        if step >= MONTH:
            return self.clock(seconds, "year" if step >= YEAR else "month")
        hour = self.clock(seconds, "hour")
        return self.clock(seconds, "day") if hour == "00:00" else hour

    def duration(self, seconds: float) -> str:
        if seconds < MONTH and seconds and seconds % WEEK == 0:
            return self("weeks", n=round(seconds / WEEK))
        for unit, size in _UNITS.items():
            if seconds >= 2 * size or seconds == size:
                return self(unit, n=round(seconds / size))
        return self("seconds", n=round(max(seconds, 0)))

    def zone_label(self, seconds: float) -> str:
        """The zone's name, and its offset at that time."""
        offset = datetime.fromtimestamp(seconds, self.zone).strftime("%z")
        hours = f"UTC{offset[0]}{int(offset[1:3])}:{offset[3:5]}".removesuffix(":00")
        return "UTC" if self.zone.key.endswith("UTC") else f"{self.zone.key} ({hours})"


def number(value: float) -> str:
    return f"{value:,.0f}"


def signed(value: float) -> str:
    return f"{round(value):+d}".replace("-", "−") if round(value) else "0"


def whole_percents(shares: Sequence[float]) -> tuple[float, ...]:
    """Negative, neutral and positive, rounded to add up to 100% and to the rounded net."""
    negative, positive = 100 * shares[0], 100 * shares[2]
    net = round(positive - negative)
    low = min(max(round((negative + positive - net) / 2), -net, 0), (100 - net) // 2)
    return low / 100, (100 - 2 * low - net) / 100, (low + net) / 100


def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"
