from made_up import DAY, START, TOPICS, dump, post, stored, totals
from redis_server import fill

from moodvane.worker.admission import TOO_LATE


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


def test_everything_but_hours_and_days_levels_off(new_store):
    store, sizes = new_store(context_days=1, lateness_days=1, post_days=3, minute_days=2), []
    for day in range(30):
        fill(store, one_day(day), TOPICS, kind="live")
        sizes.append(size(store))
    assert max(sizes[15:]) <= 1.05 * max(sizes[5:10])
    assert len(stored(store)) == 80
    assert sum(totals(store, "acme")) == 600
    minutes = store.rollups.series(["acme"], START, START + 30 * DAY, 60)
    assert not minutes.tracked[0, : 27 * 1440].any()
    assert minutes.tracked[0, 28 * 1440 :].all()
    assert minutes.posts[0, 28 * 1440 :].sum() == 40


def test_a_post_whose_mark_was_swept_is_not_counted_again(new_store):
    store = new_store(lateness_days=1, post_days=1)
    for day in range(6):
        fill(store, one_day(day), kind="live")
    # As on a partition that has seen nothing newer.
    store.redis.delete(store.key("lanes"))
    assert fill(store, one_day(0), kind="live").accepted == 120
    assert store.health.reasons() == {TOO_LATE: 20}


def test_a_replay_keeps_its_minutes_and_its_posts_up_to_the_cap(new_store):
    store = new_store(max_posts=70)
    for day in range(0, 500, 100):
        fill(store, one_day(day))
    assert len(stored(store)) == 60
    assert store.rollups.minutes(START, START + 500 * DAY).posts.sum() == 100
    oldest = stored(store)[0]
    assert store.posts.get([oldest.key]) == {oldest.key: oldest}
