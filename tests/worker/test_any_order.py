"""A post of any age is counted once, in its own minute, in whatever order its versions come."""

import time
from datetime import UTC, datetime, timedelta, timezone
from itertools import permutations

import pytest
from made_up import DAY, START, TOPICS, post, stored, totals
from redis_server import fill

from moodvane.core.post import Post
from moodvane.worker.dates import ANCIENT, FUTURE


def minutes(store):
    found = store.rollups.minutes(START - 9000 * DAY, START + 9000 * DAY, [0])
    return {t - START: n for t, n in zip(found.time.tolist(), found.sums.volume, strict=True) if n}


def test_newer_posts_do_not_decide_the_fate_of_older_ones(store, either_place):
    today = [post(f"t{n}", 3000 * 3600) for n in range(5)]
    old = [post(n, -n * 400 * DAY) for n in range(15)]
    for batch in (today, old, today + old):
        counts = fill(store, batch, kind="live", batch_size=4)
    assert (counts.accepted, counts.duplicate, counts.rejected) == (20, 20, 0)
    assert minutes(store) == {3000 * 3600: 5} | {-n * 400 * DAY: 1 for n in range(15)}


def test_a_repeat_is_known_whatever_time_it_claims(store, either_place):
    fill(store, [post(1, 0), *(post(n, 900 * DAY) for n in range(2, 9))], kind="live")
    assert fill(store, [post(1, 900 * DAY)], kind="live").duplicate == 1


@pytest.mark.parametrize("batch_size", [1, 4])
def test_versions_give_the_first_time_and_the_last_text(new_store, either_place, batch_size):
    versions = [
        post(1, 30, "Acme is fine"),
        post(1, 600, "Acme is awful", action="edit"),
        post(1, 1200, "the zorp app is awful", action="edit"),
    ]
    for order in permutations(versions):
        fill(
            store := new_store(), [*order, post(1, 70, "Acme is fine")], TOPICS, "live", batch_size
        )
        assert [(one.text, one.topics) for one in stored(store)] == [
            (versions[2].text, ["threads"])
        ]
        assert (minutes(store), sum(totals(store, "acme"))) == ({0: 1}, 0)


def test_replies_that_come_before_their_parent_join_its_topic(store, either_place):
    chain = [post(n, n * DAY, "same here", parent_id=str(n - 1)) for n in range(1, 5)]
    for one in [*chain[::-1], post(0, 0, "the zorp app is down")]:
        fill(store, [one], TOPICS, kind="live")
    assert sum(totals(store, "threads")) == len(stored(store, topic="threads")) == 5


def test_an_edit_dated_in_the_future_has_no_effect(store):
    edit = post(1, 70 * 365 * DAY, "changed", action="edit")
    counts = fill(store, [post(1, 0, "first"), edit], batch_size=1)
    assert (counts.rejected, counts.edited, stored(store)[0].text) == (1, 0, "first")


@pytest.mark.parametrize("zero", [datetime(1970, 1, 1, 8), datetime(1900, 1, 1), datetime(1, 1, 2)])
def test_a_date_that_stands_for_none_does_not_stretch_the_charts(store, zero):
    fill(store, [Post("hello", "z", zero.replace(tzinfo=UTC)), post(1)])
    assert (store.status().first, store.health.reasons()) == (START, {ANCIENT: 1})


@pytest.mark.parametrize(
    ("read_as", "true", "name"), [(0, 8, "Asia/Shanghai"), (-5, 2, "Etc/GMT-2")]
)
def test_a_clock_that_is_ahead_gets_its_zone_named_in_the_log(store, caplog, read_as, true, name):
    now = datetime.fromtimestamp(time.time(), timezone(timedelta(hours=true)))
    now = now.replace(tzinfo=timezone(timedelta(hours=read_as)))
    posts = [Post("hello", str(n), now - timedelta(minutes=5 * n)) for n in range(200)]
    assert fill(store, posts, kind="live").rejected > 60
    (reason,) = store.health.reasons()
    assert reason.startswith(FUTURE)
    assert f"UTC+{true}" in reason
    assert name in reason
    assert [record.reason for record in caplog.records if hasattr(record, "rows")] == [reason]
