import time

import pytest
from made_up import DAY, START, TOPICS, dump, post, stored, totals
from redis_server import fill

from moodvane.worker.dates import TOO_LATE


def one_day(day):
    """With new authors and threads every day, and one hashtag that goes on for ever."""
    return [
        post(f"{day}-{n}", day * DAY + n * 4000, "acme #launch is great", parent_id=f"{day}-0")
        for n in range(20)
    ]


def size(store):
    kept_for_ever = (b":rollups:3600", b":rollups:86400")
    held = dump(store).items()
    return sum(len(value) for key, value in held if not any(k in key for k in kept_for_ever))


@pytest.mark.parametrize("only_redis", [True, False])
def test_in_redis_everything_but_hours_and_days_levels_off(new_store, small_files, only_redis):
    limits = {"context_days": 1, "lateness_days": 1, "post_days": 3, "minute_days": 2}
    store, sizes = new_store(only_redis, **limits), []
    for day in range(24):
        fill(store, one_day(day), TOPICS, kind="live")
        store.redis.delete(store.key("blocks:loose"))  # as vacuuming does in a few minutes
        sizes.append(size(store))
    assert max(sizes[15:]) <= 1.1 * max(sizes[5:10])
    assert len(stored(store)) == 61
    assert (sum(totals(store, "acme")), store.status().counts.expired) == (480, 419)
    minutes = store.rollups.series(["acme"], START, START + 24 * DAY, 60)
    assert not minutes.tracked[0, : 21 * 1440].any()
    assert minutes.tracked[0, 22 * 1440 :].all()
    assert minutes.posts[0, 22 * 1440 :].sum() == 40


def test_by_default_a_table_keeps_every_post_and_redis_alone_a_month(new_store):
    for only_redis, kept in [(False, 60), (True, 20)]:
        store = new_store(only_redis)
        for day in (0, 100, 1000):
            fill(store, one_day(day), kind="live")
        assert len(stored(store)) == kept


def test_a_new_workspace_keeps_its_old_minutes_for_a_month(store):
    fill(store, one_day(0) + one_day(100), kind="live")
    assert store.rollups.minutes(START, START + DAY).sums.posts.sum() == 20
    store.redis.hset(store.key("status"), "created_at", time.time() - 31 * DAY)
    fill(store, [], kind="live")
    assert not store.rollups.series(["*"], START, START + 76_000, 60).tracked.any()


def test_with_a_table_an_expired_post_is_known_again_and_an_old_one_is_counted(
    new_store, either_place
):
    store = new_store(lateness_days=1, post_days=1)
    for day in range(6):
        fill(store, one_day(day), kind="live")
    counts = fill(store, [*one_day(0), post("old", 5)], kind="live")
    assert (counts.accepted, counts.duplicate, counts.rejected) == (121, 20, 0)


def test_with_no_table_a_post_older_than_its_keys_is_rejected_and_leaves_a_gap(new_store, caplog):
    store = new_store(only_redis=True, lateness_days=1, post_days=1)
    for day in range(6):
        fill(store, one_day(day), kind="live")
    assert fill(store, one_day(0), kind="live").accepted == 120
    assert store.health.reasons() == {TOO_LATE: 20}
    assert [(gap.start, gap.end) for gap in store.health.gaps()] == [(START, START + DAY)]
    assert [(one.rows, one.reason) for one in caplog.records if one.levelname == "WARNING"] == [
        (20, TOO_LATE)
    ]


@pytest.mark.parametrize("only_redis", [True, False])
def test_a_replay_keeps_its_minutes_and_its_posts_up_to_the_cap(
    new_store, either_place, only_redis
):
    store = new_store(only_redis, max_posts=70)
    for day in range(0, 500, 100):
        fill(store, one_day(day))
    assert len(stored(store)) == 70
    assert store.rollups.minutes(START, START + 500 * DAY).sums.posts.sum() == 100
    oldest = stored(store)[0]
    assert oldest.id == "100-10"
    assert store.posts.get([oldest.key]) == {oldest.key: oldest}


@pytest.mark.parametrize("only_redis", [True, False])
@pytest.mark.parametrize("batch_size", [10, 4000])
def test_replies_join_a_post_that_retention_has_removed(new_store, only_redis, batch_size):
    store = new_store(only_redis, max_posts=20)
    posts = [post("root", 0, "the zorp app is down"), *(post(n, DAY * n) for n in range(1, 60))]
    posts += [post(f"r{n}", 60 * DAY + n, "same here", parent_id="root") for n in range(50)]
    for start in range(0, len(posts), batch_size):
        fill(store, posts[start : start + batch_size], TOPICS)
    assert sum(totals(store, "threads")) == 51
