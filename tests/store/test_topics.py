import pytest
from made_up import DAY, START, TOPICS, post, rollups, stored, stream, totals
from redis_server import fill

from moodvane.core.errors import MoodvaneError
from moodvane.core.settings.topics import Topic
from moodvane.worker.topic_backfill import save_topic, sync_topics

pytestmark = pytest.mark.usefixtures("either_place")


def listed(store):
    return {one.name: (one.topic.query, one.origin) for one in store.topics.all()}


def test_a_filled_in_past_equals_tracking_from_the_start(new_store):
    posts, early, late = stream(400), new_store(), new_store()
    fill(early, posts, TOPICS, batch_size=60)
    fill(late, posts[:250], [], batch_size=60)
    for topic in TOPICS * 2:
        save_topic(late, topic)
    fill(late, posts[250:], batch_size=60)
    assert rollups(late) == rollups(early)
    assert [one.topics for one in stored(late)] == [one.topics for one in stored(early)]
    assert late.rollups.series(["acme"], START - DAY, START + DAY, 3600).tracked.all()


def test_an_interrupted_fill_shows_as_not_tracked_and_can_be_finished(new_store):
    posts, early, late = stream(200), new_store(), new_store()
    fill(early, posts, TOPICS[:1])
    fill(late, posts, [], batch_size=50)

    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        save_topic(late, TOPICS[0], interrupt)
    assert not late.rollups.series(["acme"], START, START + 7200, 3600).tracked.any()
    sync_topics(late, [])
    assert rollups(late) == rollups(early)


def test_posts_that_arrive_and_merge_during_a_fill_count_once(store):
    posts = [post(n, n) for n in range(60)]
    fill(store, posts[:10], [], batch_size=1)
    pending = [posts[10:]]
    save_topic(store, TOPICS[0], lambda *_: pending and fill(store, pending.pop(), batch_size=1))
    assert sum(totals(store, "acme")) == 60


def test_time_whose_posts_have_expired_is_not_tracked(new_store):
    store = new_store(max_posts=10)
    fill(store, [post(n, n * 3600) for n in range(30)], [], batch_size=10)
    save_topic(store, TOPICS[0])
    series = store.rollups.series(["acme"], START, START + 30 * 3600, 3600)
    assert series.tracked[0].tolist() == [False] * 20 + [True] * 10


def test_a_topic_can_take_in_replies(store):
    root = post(1, 0, "the zorp app is down")
    reply = post(2, 1, "same here", parent_id="1")
    deeper = post(3, 2, "me too", parent_id="2")
    topics = [TOPICS[2], Topic("plain", "zorp")]
    fill(store, [root, reply, deeper, post(4, 3, "same here", parent_id="9")], topics, batch_size=2)
    assert [one.topics for one in stored(store)] == [["threads", "plain"], *[["threads"]] * 2, []]


def test_dashboard_changes_hold_until_the_file_changes_that_topic(store):
    in_file = [Topic("a", "one"), Topic("b", "two"), Topic("c", "three")]
    sync_topics(store, in_file)
    save_topic(store, Topic("a", "uno"))
    store.topics.remove("b")
    save_topic(store, Topic("d", "four"))
    sync_topics(store, in_file)
    assert listed(store) == {
        "a": ("uno", "edited"),
        "c": ("three", "file"),
        "d": ("four", "dashboard"),
    }
    sync_topics(store, [Topic("a", "eins"), in_file[1]])
    assert listed(store) == {"a": ("eins", "file"), "d": ("four", "dashboard")}


def test_a_topic_that_comes_back_or_is_renamed_keeps_its_rollups(new_store):
    store = new_store(max_posts=1)
    for day, topics in enumerate([TOPICS[:1], [], [], [Topic("renamed", "acme")]]):
        fill(store, [post(day, day * DAY)], topics)
    series = store.rollups.series(["renamed"], START, START + 4 * DAY, DAY)
    assert series.posts[0].sum(1).tolist() == [1, 0, 1, 1]
    assert series.tracked[0].tolist() == [False, False, True, True]


@pytest.mark.parametrize("topic", [Topic("bad", "(open"), Topic("*", "acme"), Topic("", "acme")])
def test_a_bad_topic_changes_nothing(store, topic):
    with pytest.raises(MoodvaneError):
        save_topic(store, topic)
    assert store.topics.all() == []
