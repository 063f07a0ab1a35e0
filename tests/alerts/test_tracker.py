import copy
import math

from hypothesis import given
from hypothesis import strategies as st

from moodvane.alerts.silences import Silences
from moodvane.alerts.tracker import Tracker
from moodvane.core.durations import DAY, HOUR
from moodvane.core.incident import Finding
from moodvane.core.source_status import SourceStatus


def found(minute, strength, kind="volume", observed=30):
    return Finding(kind, 60 * minute, 60 * minute - 60, observed, 10, strength, strength)


def follow(*findings, sensitivity="normal"):
    return Tracker("acme").follow(findings, sensitivity, math.inf)


def test_presets_move_the_detectors_threshold_but_not_a_rules():
    def opens(finding):
        return [bool(follow(finding, sensitivity=s)) for s in ("low", "normal", "high")]

    assert opens(found(1, 0.9)) == [False, False, True]
    assert opens(found(1, 1.1)) == [False, True, True]
    assert opens(found(1, 1, "word")) == [True, True, True]


def test_weaker_evidence_keeps_an_incident_open_but_opens_none():
    (incident,) = follow(*(found(m, s) for m, s in [(0, 0.8), (10, 1), (60, 0.8), (110, 0.6)]))
    assert (incident.opened, incident.resolved, incident.level) == (600, 2 * HOUR, 1)
    assert len(follow(found(10, 1), found(60, 0.6), found(100, 1))) == 2


def test_a_turn_that_a_sparse_topic_shows_again_after_a_pause_is_not_a_new_one():
    again = [Finding("negative", hour * HOUR, 0, 0.6, 0.2, 2, 2) for hour in (9, 15, 40)]
    assert len(follow(*again)) == 1
    assert len(follow(*again, Finding("negative", 50 * HOUR, 45 * HOUR, 0.6, 0.2))) == 2


def test_it_escalates_when_much_worse_or_joined_by_another_kind():
    worse = [found(0, 1), found(5, 2, observed=100), found(20, 2, observed=100), found(40, 2)]
    (incident,) = follow(*worse, found(41, 1, "word"))
    assert (incident.kind, incident.level, incident.announced.kind) == ("volume", 3, "word")
    assert incident.peaks["volume"].observed == 100


@given(
    st.lists(
        st.tuples(st.floats(0.5, 2), st.sampled_from(["volume", "word"]), st.integers(10, 900)),
        max_size=30,
    ),
    st.lists(st.integers(1, 90), min_size=30, max_size=30),
)
def test_judging_the_last_hours_again_and_again_changes_nothing(rows, gaps):
    findings = [found(sum(gaps[: at + 1]), *row) for at, row in enumerate(rows)]
    tracker, latest = Tracker("acme"), {}
    for now in [finding.time for finding in findings] + [math.inf]:
        again = [one for one in findings if now - 3 * HOUR < one.time <= now]
        latest |= {one.id: one for one in tracker.follow(copy.deepcopy(again), "normal", now)}
    assert list(latest.values()) == follow(*findings)


def test_a_hole_in_an_archive_is_a_silence_and_its_end_is_not():
    times = [*range(0, DAY, 60), *range(DAY + 5 * HOUR, 2 * DAY, 60)]
    (incident,) = Silences(900).in_archive(times)
    assert (incident.opened, incident.resolved) == (DAY - 60 + 900, DAY + 5 * HOUR)


def test_a_source_that_sleeps_each_night_is_soon_let_be():
    times = [time for time in range(0, 30 * DAY, 60) if time % DAY < 16 * HOUR]
    assert len(Silences(900).in_archive(times)) <= 3


def listen(sources_at, accepted_at, minutes=300):
    """The (source, minute opened, minute resolved) of each silence."""
    silences, seen = Silences(900), {}
    for now in range(60, 60 * minutes, 60):
        silences.listen(sources_at(now), accepted_at(now), now)
        seen |= {one.id: one for one in silences.live(sources_at(now), now)}
    return [(i.topic, i.opened / 60, i.resolved and i.resolved / 60) for i in seen.values()]


def paused(now):
    """Stands still from minute 100 until minute 200."""
    return 6000 if 6000 <= now < 12_000 else now


def test_a_source_that_lives_but_collects_nothing_is_one_silence():
    def sources(now):
        return [SourceStatus("crawler", state="live", heard_at=now, post_at=paused(now))]

    assert listen(sources, paused) == [("crawler", 115, 200)]


def test_a_source_that_cannot_connect_is_silent_after_five_minutes():
    def sources(now):
        state = "live" if paused(now) == now else "retrying"
        return [SourceStatus("x", state=state, heard_at=paused(now), post_at=paused(now))]

    assert listen(sources, paused) == [("x", 106, 200)]


def test_a_dead_worker_or_an_outside_producer_silences_the_stream():
    def sources(now):
        return [SourceStatus("x", state="live", heard_at=now, post_at=now)]

    assert listen(sources, paused) == listen(lambda now: [], paused) == [("", 115, 200)]
