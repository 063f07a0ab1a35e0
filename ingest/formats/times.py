"""The ways in which a time is spelt. A time that names no zone comes back without one."""

import re
import unicodedata
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from ...core.durations import DAY
from ...core.errors import MoodvaneError
from ..batch import RowError

UNREADABLE = "unreadable time"

# Hours east of UTC. CST and IST are left out, as each names several zones.
_ZONES = {"Z": 0, "UTC": 0, "GMT": 0, "BST": 1, "CET": 1, "CEST": 2, "HKT": 8, "SGT": 8, "JST": 9}
_ZONES |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"

_OFFSET = re.compile(r"(?:UTC|GMT)?([+-])(\d\d?):?(\d\d)?")
CTIME = re.compile(r"\w{3} (\w{3}) (\d\d) (\d\d:\d\d:\d\d) (\S+) (\d{4})")
_SLASHED = re.compile(r"(\d{4})/(\d\d?)/(\d\d?) (\d\d?):(\d\d)(?::(\d\d))?")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?", re.ASCII)
_DATE = re.compile(r"(\d{1,4}) ?([-/.年]) ?(\d\d?) ?[-/.月] ?(\d{4}|\d\d?)(?![\d:])日?")
_CLOCK = re.compile(
    r"([上中下]午|午[夜后]|凌晨|[清早]晨|[早晚]上|傍晚|[深半]夜|夜[里间])? ?"
    r"(\d\d?)[:时点](\d\d?)分?(?::?(\d\d?)(?:[.,](\d{1,6})\d*)?秒?)?"
    r"(?: ?([AaPp])\.?[Mm]\b\.?)?"
)
# What Weibo's pages put after a time, and the weekday that some put within it.
_ASIDES = re.compile(r"(?:来自|发布于|转赞人数).*|(?:星期|周)[一二三四五六日天]| ?\(.*\)$")


class Stamp(NamedTuple):
    moment: datetime
    date_only: bool = False
    # The name of a zone that could be any of several.
    vague_zone: str = ""


def named_zone(name: str) -> tzinfo | None:
    """The zone of an abbreviation such as PDT, or of an offset such as +08:00."""
    if name in _ZONES:
        return timezone(timedelta(hours=_ZONES[name]))
    if (found := _OFFSET.fullmatch(name)) and int(found[2]) <= 14:
        offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return timezone(-offset if found[1] == "-" else offset)
    return None


def chosen_zone(name: str) -> tzinfo:
    """The zone that --timezone names."""
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        if zone := named_zone(name.upper()):
            return zone
    raise MoodvaneError(f"unknown zone {name!r}: give one such as Asia/Shanghai, UTC or +08:00")


def tidy(text: str) -> str:
    return _ASIDES.sub("", " ".join(unicodedata.normalize("NFKC", text).split())).strip()


def split_clock(text: str) -> tuple[str, timedelta | None, str]:
    """What stands before the time of day, how long that is after midnight, and what follows."""
    found = _CLOCK.search(text)
    if not found:
        return text.strip(), None, ""
    fraction = int((found[5] or "").ljust(6, "0"))
    hour, minute, second = int(found[2]), int(found[3]), int(found[4] or 0)
    time(hour, minute, second)  # raises if there is no such time
    hour = _hour_of_day(hour, (found[1] or found[6] or "").lower())
    clock = timedelta(hours=hour, minutes=minute, seconds=second, microseconds=fraction)
    return text[: found.start()].strip(" ,T"), clock, text[found.end() :].strip()


def _hour_of_day(hour: int, period: str) -> int:
    """The hour on a clock of 24. A day's evening runs on past 24, into the next day's morning."""
    if not period or hour > 12:
        return hour
    if period in ("p", "下午", "午后", "傍晚"):
        return hour % 12 + 12
    if period == "中午":
        return hour + 12 * (hour < 6)
    if period == "晚上":
        return hour % 12 + (24 if hour % 12 < 5 else 12)
    # At night, the small hours are given with the date that they have.
    return hour % 12 + 12 * ("夜" in period and 6 <= hour < 12)


@lru_cache(maxsize=4096)
def read_stamp(text: str, order: str = "") -> Stamp | None:
    """The time that a text spells out in full, if it does. `order` settles 01/02/2024."""
    text = text.strip()
    if len(text) > 100:
        return None
    try:
        if text[4:5] == "-":
            try:
                return Stamp(datetime.fromisoformat(text), len(text) <= 10)
            except ValueError:
                pass
        elif found := _SLASHED.fullmatch(text):  # Excel's spelling, common enough to be quick
            year, month, day, hour, minute, second = map(int, found.groups("0"))
            return Stamp(datetime(year, month, day, hour, minute, second))
        elif _NUMBER.fullmatch(text):
            return _from_number(text.replace(",", "."))
        elif (found := CTIME.fullmatch(text)) and found[1] in _MONTHS:
            iso = f"{found[5]}-{_MONTHS.index(found[1]) // 3 + 1:02}-{found[2]}"
            return _in_zone(datetime.fromisoformat(f"{iso} {found[3]}"), found[4])
        return _from_words(tidy(text), order)
    except (ValueError, OverflowError, OSError):
        return None


def _in_zone(moment: datetime, name: str) -> Stamp:
    zone = named_zone(name)
    return Stamp(moment.replace(tzinfo=zone)) if zone else Stamp(moment, vague_zone=name)


def _from_number(text: str) -> Stamp | None:
    number, digits = float(text), len(text.partition(".")[0])
    if digits in (8, 12, 14) and text.startswith("20"):
        return Stamp(datetime.fromisoformat(f"{text[:8]}T{text[8:digits] or '00'}"), digits == 8)
    if 30_000 < number < 80_000:  # a spreadsheet's count of days
        moment = datetime(1899, 12, 30) + timedelta(seconds=round(number * DAY))
        return Stamp(moment, number.is_integer())
    if digits in (10, 13, 16, 19):  # Unix seconds, down to nanoseconds
        return Stamp(datetime.fromtimestamp(number / 10 ** (digits - 10), UTC))
    return None


def _from_words(text: str, order: str) -> Stamp | None:
    before, clock, after = split_clock(text)
    if re.search(r"\d{4}$", after) and not _OFFSET.search(after):  # the date, or its year, is last
        before, after = f"{before} {after}".strip(" -·,"), ""
    if found := _DATE.fullmatch(before):
        day = _from_numbers(found, order)
    elif re.search(r"[A-Za-z]{3}", before) and len(re.findall(r"\d+", before)) == 2:
        day = _from_month_name(before)
    else:
        return None
    if clock is None:
        return Stamp(datetime.combine(day, time()), date_only=True)
    moment = datetime.combine(day, time()) + clock
    return _in_zone(moment, after) if after else Stamp(moment)


def _from_numbers(found: re.Match[str], order: str) -> date:
    numbers = [int(found[1]), int(found[3]), int(found[4])]
    if len(found[1]) == 4 or found[2] == "年":
        order = "ymd"
    elif not order and len(found[4]) == 4:
        if found[2] == "." or numbers[0] > 12 or numbers[0] == numbers[1]:
            order = "dmy"
        elif numbers[1] > 12:
            order = "mdy"
    if not order:
        raise RowError("the order of day and month is unclear: give --date-order")
    year, month, day = (numbers[order.index(part)] for part in "ymd")
    return date(year + 2000 if year < 100 else year, month, day)


def _from_month_name(text: str) -> date:
    from dateutil.parser import parse

    moment: datetime = parse(text.strip(" -·,"), default=datetime(1, 1, 1))
    if moment.year == 1:
        raise ValueError("no year")
    return moment.date()


def api_time(text: str) -> datetime | None:
    """A time as an API gives it: in UTC, unless it says otherwise."""
    try:
        stamp = read_stamp(text)
    except RowError:
        return None
    return stamp and (stamp.moment if stamp.moment.tzinfo else stamp.moment.replace(tzinfo=UTC))
