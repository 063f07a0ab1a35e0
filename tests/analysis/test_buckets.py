from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from moodvane.analysis.buckets import MONTH, boundaries, cut, step_for
from moodvane.analysis.query import read_time
from moodvane.core.durations import DAY, HOUR, WEEK
from moodvane.core.errors import MoodvaneError

LONDON, BEIJING = ZoneInfo("Europe/London"), ZoneInfo("Asia/Shanghai")
ZONES = [LONDON, BEIJING, *map(ZoneInfo, ["Asia/Kathmandu", "America/Sao_Paulo", "Pacific/Apia"])]


def local(edges, zone):
    return [f"{datetime.fromtimestamp(edge, zone):%m-%d %H:%M}" for edge in edges]


def test_days_begin_at_local_midnight_across_summer_time():
    start = read_time("2026-03-28T12:00", LONDON)
    edges = boundaries(start, start + 2 * DAY, DAY, LONDON)
    assert local(edges, LONDON) == ["03-28 00:00", "03-29 00:00", "03-30 00:00", "03-31 00:00"]
    assert (np.diff(edges) / HOUR).tolist() == [24, 23, 24]


def test_weeks_begin_on_monday_and_months_on_the_first():
    start = read_time("2026-01-31", BEIJING)
    assert local(boundaries(start, start + 1, WEEK, BEIJING), BEIJING)[0] == "01-26 00:00"
    months = local(boundaries(start, start + 2 * DAY, MONTH, BEIJING), BEIJING)
    assert months == ["01-01 00:00", "02-01 00:00", "03-01 00:00"]


@given(st.integers(10**8, 2 * 10**9), st.floats(0, 9), st.sampled_from(ZONES))
def test_buckets_cover_any_range_from_seconds_to_decades(start, magnitude, zone):
    end = start + 10**magnitude
    edges = cut(start, end, step_for(end - start, 150), zone)
    assert start - 60 < edges[0] <= start
    assert end <= edges[-1] < end + 60
    assert (np.diff(edges) > 0).all()
    assert 2 <= len(edges) <= 155


def test_a_time_is_local_unless_it_names_a_zone_and_an_end_date_is_included():
    assert read_time("2026-01-02T08:00", BEIJING) == read_time("2026-01-02T00:00:00Z", BEIJING)
    assert read_time("2026-01-02", BEIJING, is_end=True) == read_time("2026-01-03", BEIJING)
    assert read_time("2026/1/2 8:05", BEIJING) == read_time("2026-01-02T08:05", BEIJING)


@pytest.mark.parametrize("text", ["yesterday", "1/2/2026", "0001-01-01", "9999-12-31", "nan"])
def test_other_times_are_refused(text):
    with pytest.raises(MoodvaneError, match="is not a time"):
        read_time(text, BEIJING)
