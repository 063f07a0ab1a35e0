"""The negative-share detector, on made-up scores about as telling as the shipped models'."""

import numpy as np
import pytest

from benchmarks import alerts_streams as streams
from moodvane.alerts.topic_detectors import TopicDetectors

DAY = 1440


def scores(mean):
    latent = np.random.default_rng(1).normal(mean, 1, 3000)
    negative = 1 / (1 + np.exp(2.85 - 2 * latent))
    return np.column_stack([np.ones(3000), negative])


POOL = scores(0), scores(2)


def incidents(shares, rates=10.0):
    rates = np.broadcast_to(rates, shares.shape)
    buckets = streams.buckets(np.random.default_rng(2), POOL, rates, shares)
    found = streams.incidents(TopicDetectors.for_width(60).feed(buckets, streams.TOPIC))["normal"]
    return [one for one in found if "negative" in one.peaks]


def minute(time):
    return (time - streams.START) / 60


def test_a_jump_is_one_early_incident():
    delays, found = streams.jumps(np.random.default_rng(0), POOL, 10, runs=60)["normal"]
    assert np.mean(delays <= 15) >= 0.95
    assert np.mean(found == 1) >= 0.95


def test_calm_months_are_quiet():
    assert streams.false_alerts(np.random.default_rng(0), POOL, 10, months=4)["normal"] <= 1


def test_an_incident_lasts_as_long_as_the_turn():
    (incident,) = incidents(np.repeat([0.2, 0.55, 0.2], [2 * DAY, 600, DAY]))
    assert minute(incident.first.since) == pytest.approx(2 * DAY, abs=12)
    assert incident.first.observed > incident.first.expected + 0.12
    assert minute(incident.active) == pytest.approx(2 * DAY + 600, abs=60)


def test_one_turn_does_not_slow_the_next():
    found = incidents(np.tile(np.repeat([0.2, 0.55, 0.2], [360, 90, 1710]), 5))
    delays = [minute(one.opened) % 2160 - 360 for one in found]
    assert len(delays) == 5
    assert all(0 < delay <= 15 for delay in delays)


def test_a_slow_rise_is_found():
    (incident,) = incidents(np.append(np.full(2 * DAY, 0.2), np.linspace(0.2, 0.6, 720)))
    assert minute(incident.opened) > 2 * DAY


def test_a_topic_that_is_always_negative_is_calm():
    assert incidents(np.full(5 * DAY, 0.8)) == []


def test_the_end_of_a_busy_cheerful_spell_is_no_turn():
    lengths = [2 * DAY, 240, DAY]
    assert incidents(np.repeat([0.4, 0.03, 0.4], lengths), np.repeat([10, 100, 10], lengths)) == []


def test_a_few_posts_give_no_verdict():
    assert incidents(np.repeat([0.0, 1.0], [300, 100]), rates=0.1) == []
