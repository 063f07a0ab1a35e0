import re
from pathlib import Path
from string import Formatter
from typing import get_args
from zoneinfo import ZoneInfo

from hypothesis import given
from hypothesis import strategies as st

import moodvane.dashboard
from moodvane.analysis.query import read_time
from moodvane.core.phrases import PHRASES
from moodvane.core.source_status import SourceState
from moodvane.dashboard.wording import Wording, percent, signed, whole_percents

BEIJING = ZoneInfo("Asia/Shanghai")
ENGLISH, CHINESE = Wording("en", BEIJING), Wording("zh", BEIJING)


def test_both_languages_take_the_same_values():
    def names(phrase):
        return {name.split(".")[0] for _, name, *_ in Formatter().parse(phrase) if name} - {"s"}

    assert [key for key, (en, zh) in PHRASES.items() if names(en) != names(zh)] == []


def test_every_phrase_that_is_asked_for_exists():
    folder = Path(moodvane.dashboard.__file__).parent
    files = [*folder.rglob("*.py"), *folder.rglob("*.html")]
    source = "".join(path.read_text("utf-8") for path in files)
    asked = set(re.findall(r'\b(?:t|words)\("(\w*[a-z])"', source))
    asked |= {f"source_{state}" for state in get_args(SourceState)}
    assert len(asked) > 100
    assert asked - PHRASES.keys() == set()


@given(st.tuples(*[st.integers(0, 999)] * 3).filter(any))
def test_rounded_shares_add_up_to_the_rounded_net(counts):
    shares = [count / sum(counts) for count in counts]
    rounded = [round(100 * share) for share in whole_percents(shares)]
    assert sum(rounded) == 100 and min(rounded) >= 0
    assert rounded[2] - rounded[0] == round(100 * shares[2] - 100 * shares[0])
    assert all(abs(a - 100 * b) <= 1.5 for a, b in zip(rounded, shares, strict=True))


def test_spans_say_no_more_than_they_need():
    midnight = read_time("2026-01-02", BEIJING)
    assert ENGLISH.span(midnight + 60, midnight + 3600) == "2 Jan 2026, 00:01 – 01:00"
    assert CHINESE.span(midnight, midnight + 86_400) == "2026年1月2日"
    assert ENGLISH.span(midnight, midnight + 7 * 86_400) == "2 Jan 2026 – 8 Jan 2026"


def test_zones_durations_and_numbers():
    assert ENGLISH.zone_label(0) == "Asia/Shanghai (UTC+8)"
    assert Wording("en", ZoneInfo("Asia/Kolkata")).zone_label(0) == "Asia/Kolkata (UTC+5:30)"
    durations = [ENGLISH.duration(seconds) for seconds in (-3, 60, 3600, 5400, 604_800)]
    assert durations == ["0 s", "1 min", "1 hour", "90 min", "1 week"]
    assert [signed(-0.2), signed(-12.4), signed(3), percent(0.001)] == ["0", "−12", "+3", "<1%"]
