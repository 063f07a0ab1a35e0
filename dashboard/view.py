"""What a reader is looking at. All of it is in the page's address, so a link shows the same."""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta, tzinfo
from urllib.parse import parse_qs, urlencode

import msgspec

from ..core.durations import DAY, HOUR
from ..core.errors import MoodvaneError
from ..core.settings.dashboard import link_time

RANGES = {"1h": HOUR, "6h": 6 * HOUR, "24h": DAY, "7d": 7 * DAY, "30d": 30 * DAY, "all": None}
YEARS = range(1971, 2200)
# The fields that belong to one visit to one page, cleared.
DETAILS = dict.fromkeys(("span", "label", "query", "author", "thread", "order", "only", "post"), "")


class View(msgspec.Struct, frozen=True, omit_defaults=True, rename={"start": "from", "end": "to"}):
    """An empty string means the default, or no filter."""

    topic: str = ""
    # One of RANGES, which ends at the newest data and moves with it, unless `from` or `to` is set.
    range: str = ""
    start: str = ""
    end: str = ""
    # The part of the chart that is selected, as "start/end".
    span: str = ""
    platform: str = ""
    language: str = ""
    label: str = ""
    query: str = ""
    author: str = ""
    thread: str = ""
    order: str = ""
    # The one topic whose incidents are listed.
    only: str = ""
    # The key of the post that is open, in hexadecimal.
    post: str = ""
    compare: tuple[str, ...] = ()
    workspace: str = ""
    ui: str = ""
    zone: str = ""

    @classmethod
    def from_parameters(cls, parameters: Mapping[str, list[str]]) -> "View":
        values = {key: each if key == "compare" else each[-1] for key, each in parameters.items()}
        return msgspec.convert(values, cls)

    @classmethod
    def from_query(cls, query: str) -> "View":
        return cls.from_parameters(parse_qs(query))

    def parameters(self) -> dict[str, str | list[str]]:
        return {name: value for name, value in msgspec.to_builtins(self).items() if value}

    def to_query(self) -> str:
        return urlencode(self.parameters(), doseq=True, safe=":/")


def read_time(text: str, zone: tzinfo, is_end: bool = False) -> float:
    """An ISO time, in `zone` unless it names its own. A bare date as an end includes that day."""
    # 2026/1/2 8:05 is as plain as 2026-01-02 08:05.
    padded = re.sub(r"(?<![\d.])\d(?!\d)", r"0\g<0>", text.strip().replace("/", "-"))
    try:
        moment = datetime.fromisoformat(padded)
    except ValueError:
        moment = None
    if moment is None or moment.year not in YEARS:
        raise MoodvaneError(f"{text!r} is not a time: write 2026-01-02 or 2026-01-02T15:04")
    if is_end and len(padded) <= len("2026-01-02"):
        moment += timedelta(days=1)
    return moment.replace(tzinfo=moment.tzinfo or zone).timestamp()


def span_text(start: float, end: float) -> str:
    return f"{link_time(start)}/{link_time(end)}"
