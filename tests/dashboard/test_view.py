import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from moodvane.core.settings.dashboard import DashboardSettings
from moodvane.dashboard.drawing import AxisScale, line
from moodvane.dashboard.view import View


@given(st.text(min_size=1), st.lists(st.text(min_size=1), max_size=3))
def test_a_view_survives_its_address(text, names):
    view = View(topic=text, query=text, start="2026-01-02T03:04:00+08:00", compare=tuple(names))
    assert View.from_query(view.to_query()) == view


def test_an_alerts_link_opens_its_topic_and_range():
    link = DashboardSettings(host="0.0.0.0", port=9000).link("A&B 退款", 600, 7200, "w")
    address, _, query = link.partition("?")
    view = View.from_query(query)
    assert address == "http://127.0.0.1:9000/topic"
    assert (view.topic, view.workspace) == ("A&B 退款", "w")
    assert (view.start, view.end) == ("1970-01-01T00:10:00Z", "1970-01-01T02:00:00Z")


def test_a_link_with_values_that_no_query_takes_still_opens():
    query = View.from_query("topic=Acme&label=angry&range=2h&author=u1").workspace_query("UTC")
    assert (query.topic, query.label, query.last, query.author) == ("Acme", None, None, "u1")


def test_a_line_breaks_at_a_gap_and_a_scale_takes_in_zero():
    path = line(np.arange(4.0), np.array([1, 2, np.nan, 4]))
    assert path == "M0.00,1.0 1.00,2.0h0M3.00,4.0h0"
    assert AxisScale.covering(np.array([-43, np.nan, -12])).ticks == [-50, -40, -30, -20, -10, 0]
    assert AxisScale.covering(np.array([np.nan])).ticks == [0, 1, 2, 3, 4]
