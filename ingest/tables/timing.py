"""Reads each row's time: from which columns, in which zone, and with what help from its id."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, time, timedelta, timezone, tzinfo

from msgspec import Struct

from ...core.durations import DAY
from ..batch import RowError
from ..formats.ids import IdTime, id_time
from ..formats.relative_times import relative_stamp
from ..formats.times import UNREADABLE, Stamp, read_stamp
from .columns import Row

BEIJING = timezone(timedelta(hours=8), "Beijing time (UTC+8)")
# Zones differ by multiples of this, and an id agrees with a time to within a crawler's rounding.
_ZONE_STEP, _SLACK = 1800, 100
_OFFSET = re.compile(r"[+-]\d\d:?\d\d")


class Timing(Struct):
    # One column, or those of a date, a time of day and perhaps an offset. Or none: the id alone.
    columns: tuple[int, ...]
    zone: tzinfo
    issued: Callable[[Row], IdTime | None]
    crawled: Callable[[Row], datetime | None]
    # What to fall back on when neither the crawl time nor the id settles a time.
    written_at: datetime | None = None
    order: str = ""
    # The user chose the zone, or it is the one that Chinese files mean by CST.
    sure_of_zone: bool = False
    # The ids agree with the times, so they can stand in for what a time leaves out.
    trust_ids: bool = False
    # The ids show the times to be whole hours off.
    shift: bool = False
    # Every time is midnight, which is how some tools write a date.
    only_dates: bool = False

    def cell(self, row: Row) -> str:
        if len(self.columns) == 1:
            return row[self.columns[0]]
        parts = [row[index].strip() for index in self.columns]
        return " ".join(parts if parts[2:] and _OFFSET.fullmatch(parts[2]) else parts[:2])

    def stamp(self, row: Row) -> Stamp | None:
        """The time as the row gives it."""
        text = self.cell(row)
        if stamp := read_stamp(text, self.order):
            return stamp
        if not text.strip():
            return None
        issued = self.issued(row)
        local = issued and self._local(datetime.fromtimestamp(issued.seconds, UTC))
        crawled = self.crawled(row) or (None if issued else self.written_at)
        error = issued.error if issued else 0
        return relative_stamp(text, crawled and self._local(crawled), local, error)

    def is_spelt_out(self, row: Row) -> bool:
        """Whether the row's time is in full, unlike "3小时前", which each crawl settles anew."""
        try:
            return read_stamp(self.cell(row), self.order) is not None
        except RowError:
            return False

    def zoned(self, moment: datetime) -> datetime:
        return moment if moment.tzinfo else datetime.combine(moment, moment.time(), self.zone)

    def read(self, row: Row) -> tuple[datetime | None, bool]:
        """The row's time in UTC, and whether only its date is known."""
        try:
            return self._read(row)
        except (OverflowError, ValueError):
            raise RowError(UNREADABLE) from None

    def _read(self, row: Row) -> tuple[datetime | None, bool]:
        stamp = self.stamp(row)
        if stamp is None:
            exact = self._exact(row)
            return (datetime.fromtimestamp(exact, UTC) if exact else None), False
        moment = self.zoned(stamp.moment)
        date_only = stamp.date_only or (self.only_dates and moment.time() == time())
        if date_only:
            exact = self._exact(row)
            if exact and -DAY * 0.6 < exact - moment.timestamp() < DAY * 1.6:
                return datetime.fromtimestamp(exact, UTC), False
        elif self.shift and (exact := self._exact(row)):
            moment -= timedelta(seconds=zone_error(moment.timestamp() - exact) or 0)
        elif stamp.vague_zone and not self.sure_of_zone:
            raise RowError("a time in an unknown zone: give --timezone")
        return moment.astimezone(UTC), date_only

    def _exact(self, row: Row) -> float | None:
        issued = self.issued(row) if self.trust_ids else None
        return issued.seconds if issued and issued.error < _SLACK else None

    def _local(self, moment: datetime) -> datetime:
        return self.zoned(moment).astimezone(self.zone).replace(tzinfo=None)


def zone_error(gap: float) -> int | None:
    """The seconds by which a time is in the wrong zone, if that explains its gap from the id's."""
    steps = round(gap / _ZONE_STEP) * _ZONE_STEP
    return steps if abs(gap - steps) < _SLACK and abs(steps) <= DAY else None


def issue_times(fields: dict[str, int]) -> Callable[[Row], IdTime | None]:
    """When each row's id was issued. A link may be to a parent, so it settles only the year."""
    if "id" in fields:
        return lambda row: id_time(row[fields["id"]])

    def from_link(row: Row) -> IdTime | None:
        found = id_time(row[fields["url"]]) if "url" in fields else None
        return found and found._replace(error=30 * DAY)

    return from_link
