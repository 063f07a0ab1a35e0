"""The one query that every question takes: a topic, a period, a time zone and filters.

A field that is added here, and listed by a question, is a parameter in Python, HTTP, MCP and
`moodvane export`. One that has the name of a field of `Selection` also filters the stored posts.
"""

import re
from datetime import date, datetime, timedelta, tzinfo
from typing import TYPE_CHECKING, Annotated, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from msgspec import Meta, Struct

from ..core.durations import DAY, HOUR, MINUTE, WEEK
from ..core.errors import MoodvaneError, ParameterError
from ..core.post import Emotion, Genre
from ..core.settings.topics import Measure
from .buckets import MONTH

RANGES = {"1h": HOUR, "6h": 6 * HOUR, "24h": DAY, "7d": 7 * DAY, "30d": 30 * DAY, "all": None}
STEP_SECONDS = {"minute": MINUTE, "hour": HOUR, "day": DAY, "week": WEEK, "month": MONTH}
YEARS = range(1971, 2200)

Name = Annotated[str, Meta(max_length=1000)]
if TYPE_CHECKING:
    Time = str | date
else:
    Time = Name  # `checked` makes text of a date or a datetime


def _says(description: str) -> Meta:
    return Meta(description=description)


class WorkspaceQuery(Struct, frozen=True, kw_only=True):
    topic: Annotated[Name | None, _says("a tracked topic's name; * is all posts")] = None
    compare: Annotated[tuple[Name, ...], _says("several topics' names")] = ()

    last: Annotated[
        Literal["1h", "6h", "24h", "7d", "30d", "all"] | None,
        _says("a period that ends at the newest data (default: all)"),
    ] = None
    start: Annotated[Time | None, _says("such as 2026-01-02 or 2026-01-02T15:04")] = None
    end: Annotated[Time | None, _says("left out, but a date alone takes in all of that day")] = None
    timezone: Annotated[
        Name | None,
        _says("of times and days, such as Asia/Shanghai (default: [dashboard], or UTC)"),
    ] = None
    step: Annotated[
        Literal["minute", "hour", "day", "week", "month"] | None,
        _says("the length of a bucket (default: the chart's, which gives up to 150)"),
    ] = None

    sentiment: Annotated[
        Measure | None,
        _says("toward the topic, or the mood of the whole post (default: each topic's own)"),
    ] = None

    platform: Annotated[Name | None, _says("only this platform, such as weibo or x")] = None
    language: Annotated[Name | None, _says("only posts in this language, such as zh or en")] = None
    genre: Annotated[Genre | None, _says("only posts of this genre")] = None
    emotion: Annotated[Emotion | None, _says("only posts with this emotion")] = None
    query: Annotated[
        str | None, _says('only posts that match this, such as: refund* OR "never came" -#ad')
    ] = None
    label: Annotated[
        Literal["negative", "neutral", "positive", "unscored"] | None,
        _says("only posts with this label, by the measure that `sentiment` names"),
    ] = None
    author: Annotated[Name | None, _says("only posts by the author with this id")] = None
    thread: Annotated[Name | None, _says("only posts in the conversation with this id")] = None
    state: Annotated[Literal["open", "resolved"] | None, _says("only these incidents")] = None

    id: Annotated[Name | None, _says("a post's id on its platform, or an incident's id")] = None
    key: Annotated[Name | None, _says("a post's key, for one that has no id")] = None
    limit: Annotated[Annotated[int, Meta(ge=1)] | None, _says("the most rows to give")] = None


def read_zone(name: str | None) -> ZoneInfo:
    try:
        return ZoneInfo(name or "UTC")
    except (ZoneInfoNotFoundError, ValueError, OSError):
        problem = f"unknown time zone {name!r}: use one like Asia/Shanghai"
        raise ParameterError("timezone", problem) from None


def read_time(text: str, zone: tzinfo, is_end: bool = False) -> float:
    """An ISO time, in `zone` unless it names its own. A bare date as an end includes that day.

    Unix time is taken too, in seconds or in Grafana's milliseconds.
    """
    if re.fullmatch("[0-9]{9,13}", text):
        seconds = int(text) / (1000 if len(text) > 10 else 1)
        text = datetime.fromtimestamp(seconds, zone).isoformat()
    # An address turns the + of an offset into a space.
    text = re.sub(r"(T[\d:.]+) (\d\d:?\d\d)$", r"\1+\2", text)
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
