"""Times as Weibo's pages show them, which leave out the year or count back from now."""

import re
from datetime import date, datetime, time, timedelta

from ...core.durations import DAY
from ..batch import RowError
from .times import UNREADABLE, Stamp, split_clock, tidy

UNSETTLED = "a time with no year or day: give --crawled-at"

_AGO = re.compile(r"(\d{1,4}) ?(秒|分|小时|天|s|m(?!o)|h|d)(?:钟?前|[a-z]* ago)|刚刚|just now")
_SECONDS = {"秒": 1, "分": 60, "小时": 3600, "天": DAY, "s": 1, "m": 60, "h": 3600, "d": DAY}
_DAYS_BACK = {"今天": 0, "昨天": 1, "前天": 2, "today": 0, "yesterday": 1}
_MONTH_DAY = re.compile(r"(\d\d?)[-月](\d\d?)日?")


def relative_stamp(
    text: str, crawled: datetime | None, issued: datetime | None, error: float
) -> Stamp:
    """Settles a time from when it was crawled, or else from when its id was issued.

    All three are local times with no zone. `issued` may be off by `error` seconds.
    """
    text = tidy(text[:100]).lower()
    if found := _AGO.fullmatch(text):
        unit = _SECONDS.get(found[2], 0)
        if crawled:
            return Stamp(crawled - timedelta(seconds=int(found[1] or 0) * unit), unit == DAY)
        if issued and error <= max(unit, 60):
            return Stamp(issued)
        raise RowError(UNSETTLED)

    try:
        day, clock, _ = split_clock(text)
    except ValueError:
        raise RowError(UNREADABLE) from None
    if day in _DAYS_BACK:
        if crawled:
            days = [crawled.date() - timedelta(_DAYS_BACK[day])]
        else:
            known = issued if error < 6 * 3600 else None
            days = [known.date() + timedelta(step) for step in (-1, 0, 1)] if known else []
    elif found := _MONTH_DAY.fullmatch(day):
        near = crawled or issued
        days = _each_year(int(found[1]), int(found[2]), near.year) if near else []
        if crawled:
            days = [day for day in days if day <= crawled.date()][-1:]
    else:
        raise RowError(UNREADABLE)

    moments = [datetime.combine(day, time()) + (clock or timedelta()) for day in days]
    near = issued or crawled
    if not moments or not near:
        raise RowError(UNSETTLED)
    return Stamp(min(moments, key=lambda moment: abs(moment - near)), date_only=clock is None)


def _each_year(month: int, day: int, year: int) -> list[date]:
    days = []
    for candidate in (year - 1, year, year + 1):
        try:
            days.append(date(candidate, month, day))
        except ValueError:  # such as the 29th of February
            continue
    if not days:
        raise RowError(UNREADABLE)
    return days
