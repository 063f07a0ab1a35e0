from hypothesis import given
from hypothesis import strategies as st

from moodvane.worker.kafka_watermark import QUIET_SECONDS, Progress, Watermark


def test_it_trails_the_slowest_partition():
    assert Watermark().update([Progress(900, 0), Progress(100, 5)], now=0) == 100


def test_a_partition_that_nobody_has_read_holds_everything_back():
    watermark = Watermark()
    for now in range(10 * QUIET_SECONDS):
        assert watermark.update([Progress(900, 0), Progress(None, 1)], now) is None


def test_an_empty_partition_follows_the_others_at_a_distance():
    watermark = Watermark()
    found = [watermark.update([Progress(now, 0), Progress(None, 0)], now) for now in range(15)]
    assert found == [None] * QUIET_SECONDS + list(range(15 - QUIET_SECONDS))


@given(st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 10**6), st.integers(1, 60))))
def test_it_never_passes_a_partition_that_has_records_waiting(steps):
    watermark, now = Watermark(), 0
    for fast, slow, wait in steps:
        now += wait
        assert watermark.update([Progress(fast, 0), Progress(slow, 1)], now) <= slow
