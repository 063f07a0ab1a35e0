"""The volume detector, through backtests of made-up series."""

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import alerts_nab
from moodvane.alerts.backtest import backtest_series
from moodvane.alerts.detectors.bucket import Bucket
from moodvane.alerts.topic_detectors import TopicDetectors
from moodvane.analysis.expected_volume import expected_volume
from moodvane.core.durations import DAY, HOUR
from moodvane.core.settings.topics import Topic
from moodvane.ingest.series import CountSeries

START, TOPIC = 1_767_225_600, Topic("acme", "acme")


def counts(shape=lambda days: 1, mean=50, days=14, step=300, swing=0.6):
    """Bursty counts that peak at 06:00, times `shape` of the days since the start."""
    random, elapsed = np.random.default_rng(1), np.arange(0, days * DAY, step) / DAY
    level = mean * (1 + swing * np.sin(2 * np.pi * elapsed)) * shape(elapsed)
    return elapsed, random.poisson(level * random.gamma(20, 1 / 20, len(elapsed)))


def incidents(*args, step=300, **options):
    elapsed, values = counts(*args, step=step, **options)
    series = CountSeries((START + elapsed * DAY).round().tolist(), values.tolist(), step)
    return backtest_series(series, TOPIC).incidents


def opened(*args, **options):
    """In hours from the start."""
    return [(one.opened - START) / HOUR for one in incidents(*args, **options)]


def times(factor, day, hours):
    return lambda days: np.where((days >= day) & (days < day + hours / 24), factor, 1)


@pytest.mark.parametrize("mean", [0.02, 0.5, 50, 100_000])
@pytest.mark.parametrize("step", [60, 300, 420, HOUR])
def test_a_daily_cycle_is_calm_at_any_size(mean, step):
    assert opened(mean=mean, step=step, swing=0.9) == []


def test_a_spike_is_one_incident_with_true_figures_that_is_resolved():
    (incident,) = incidents(times(6, 10, 2))
    _, values = counts(times(6, 10, 2))
    first = incident.first
    assert incident.opened == START + 10 * DAY
    assert first.observed == values[(int(first.since) - START) // 300 + 1 : 10 * 288 + 1].sum()
    assert 40 < first.expected / ((first.time - first.since) / 300) < 70
    assert 2 * HOUR < incident.resolved - incident.opened < 4.5 * HOUR


def test_the_busiest_hours_level_is_a_spike_at_the_quietest():
    assert opened(times(9, 10.75, 1), swing=0.8) == [pytest.approx(258, abs=0.3)]


def test_a_slow_rise_is_found_long_before_its_top():
    (hour,) = opened(lambda days: 1 + 2 * np.clip((days - 10) * 2, 0, 1), days=12)
    assert 240 < hour < 247


def test_a_long_crisis_does_not_become_the_baseline():
    (incident,) = incidents(times(5, 8, 36))
    assert incident.resolved > START + 9.5 * DAY


def test_one_crisis_does_not_hide_the_next():
    assert opened(lambda days: times(30, 9, 1)(days) * times(10, 11, 1)(days)) == pytest.approx(
        [216, 264], abs=0.25
    )


def test_a_spike_that_comes_every_day_is_news_once():
    assert len(opened(lambda days: np.where((days * 24).astype(int) % 24 == 9, 8, 1))) == 1


def test_the_return_from_an_outage_is_no_spike():
    assert opened(times(0, 5, 7 * 24)) == []


def test_a_young_topic_waits_an_hour_and_then_can_alert():
    assert opened(times(10, 0.02, 0.2), days=0.5) == []
    assert opened(times(10, 0.125, 1), days=0.5) == [3]


def test_a_sparse_topic_needs_ten_posts():
    def burst(size):
        stamps = [START + 60 * minute for minute in range(0, 5000, 500)]
        series = CountSeries(stamps, [1] * 9 + [size], 60)
        return len(backtest_series(series, TOPIC).incidents)

    assert (burst(9), burst(12)) == (0, 1)


def test_a_series_of_days():
    assert opened(times(4, 40, 24), mean=500, days=60, step=DAY, swing=0) == [40 * 24]


def test_nab(data):
    cases = list(alerts_nab.load())
    score, _, false, _ = alerts_nab.overall(alerts_nab.scores(cases), cases)
    assert score >= 75
    assert false <= 55


@given(
    st.lists(
        st.tuples(st.sampled_from([1, 1, 1, 7, 90, 10**6]), st.integers(1, 10**6), st.floats(0, 1)),
        max_size=150,
    ),
    st.integers(0, 150),
)
def test_a_stored_watch_goes_on_as_if_it_had_not_stopped(rows, stop):
    topic = Topic("acme", "acme", alert_posts_per_hour=50, alert_negative_share=0.5)
    ends = (START + 60 * np.cumsum([row[0] for row in rows])).tolist()
    buckets = [
        Bucket(end, posts, posts, posts, posts * share)
        for end, (_, posts, share) in zip(ends, rows, strict=True)
    ]
    watch = TopicDetectors.for_width(60)
    found = watch.feed(buckets[:stop], topic)
    found += msgspec.msgpack.decode(msgspec.msgpack.encode(watch), type=TopicDetectors).feed(
        buckets[stop:], topic
    )
    assert found == TopicDetectors.for_width(60).feed(buckets, topic)
    assert all(np.isfinite([one.observed, one.expected, one.strength]).all() for one in found)


@pytest.mark.parametrize("step", [300, HOUR, 6 * HOUR])
def test_the_expected_range_holds_calm_counts_and_not_a_spike(step):
    _, values = counts(times(6, 13, 6), step=step)
    expected, low, high = expected_volume(values.astype(float), START, step)
    calm, spike = slice(5 * DAY // step, 13 * DAY // step), 13 * DAY // step
    assert np.isnan(expected[0])
    assert np.mean((low <= values)[calm] & (values <= high)[calm]) > 0.95
    assert values[spike] > high[spike]


def test_the_expected_range_of_minutes_can_start_from_hours():
    minutes = counts(step=60, days=4)[1].astype(float)
    hours = minutes[: 3 * 1440].reshape(-1, 60).sum(axis=1)
    short = expected_volume(minutes[3 * 1440 :], START + 3 * DAY, 60, hours)
    np.testing.assert_allclose(short[0], expected_volume(minutes, START, 60)[0][3 * 1440 :])
