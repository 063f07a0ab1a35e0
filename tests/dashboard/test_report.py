import re
from datetime import datetime

from hypothesis import given, settings
from hypothesis import strategies as st

from moodvane.dashboard.report import report
from moodvane.dashboard.scope import PageScope, wording_for
from moodvane.dashboard.view import View, span_text

NINE = datetime.fromisoformat("2026-03-02T09:00Z").timestamp()
# From a second to fifty years, on either side of the fire.
TIMES = st.builds(
    lambda sign, power: NINE + sign * round(10**power), st.sampled_from([-1, 1]), st.floats(0, 9.2)
)


@settings(max_examples=25)
@given(
    st.lists(TIMES, min_size=2, max_size=2, unique=True).map(sorted),
    st.sampled_from(["", "Acme", "Tiny"]),
    st.sampled_from(["UTC", "Asia/Kathmandu", "America/New_York"]),
    st.sampled_from(["en", "zh"]),
)
def test_any_period_can_be_drawn(fire, times, topic, zone, language):
    start, end = span_text(*times).split("/")
    view = View(topic, start=start, end=end, zone=zone, ui=language)
    html = report(PageScope(fire, view, wording_for(view)))
    assert "<figure" in html
    assert not re.search(r"\b(nan|inf|None)\b", html.partition("<body")[2])
