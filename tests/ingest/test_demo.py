from collections import Counter
from itertools import islice

from hypothesis import given
from hypothesis import strategies as st

from moodvane.core.matcher import Matcher
from moodvane.core.topics import check_topics
from moodvane.ingest.demo import CRISIS_TOPIC, DEMO_TOPICS, HISTORY_SECONDS, DemoSource, demo_posts
from moodvane.ingest.live.source import Clock

NOW = 1_800_000_000
HOUR = 3600


class SetClock(Clock):
    def __init__(self, time):
        self.time = time

    def now(self):
        return self.time

    def sleep(self, seconds):
        self.time += seconds


def volumes(posts):
    found = Matcher([topic.query for topic in DEMO_TOPICS]).match(posts, [p.lang for p in posts])
    return Counter(DEMO_TOPICS[index].name for indexes in found for index in indexes)


@given(st.floats(0, 300))
def test_the_posts_do_not_depend_on_where_reading_stopped(cut):
    first, second = demo_posts(NOW, NOW + cut, NOW), demo_posts(NOW + cut, NOW + 300, NOW)
    assert [*first, *second] == list(demo_posts(NOW, NOW + 300, NOW))


def test_it_looks_like_a_stream():
    check_topics(DEMO_TOPICS)
    posts = list(demo_posts(NOW, NOW + 5 * HOUR, NOW + 4 * HOUR))
    times = {post.id: post.created_at for post in posts}
    assert list(times.values()) == sorted(post.created_at for post in posts)
    assert {post.platform for post in posts} == {"synthetic"}
    assert {post.kind for post in posts} == {"post", "reply", "repost"}
    assert {post.lang for post in posts} == {"en", "zh"}
    assert all(times[p.parent_id] <= p.created_at for p in posts[-2000:] if p.parent_id)
    assert len({post.text for post in posts}) > 0.7 * len(posts)
    assert Counter(post.author for post in posts).most_common(1)[0][1] > 20
    assert not any("{" in post.text for post in posts)


def test_the_crisis_adds_to_one_topic_and_changes_no_other_post():
    calm, crisis = (list(demo_posts(NOW, NOW + HOUR, at)) for at in (0, NOW))
    assert [post for post in crisis if not post.id.startswith("crisis")] == calm
    assert list(volumes(crisis) - volumes(calm)) == [CRISIS_TOPIC]
    assert volumes(crisis)[CRISIS_TOPIC] > 3 * volumes(calm)[CRISIS_TOPIC]


def test_a_restart_goes_on_with_the_same_story():
    clock, steps = SetClock(NOW), HISTORY_SECONDS // 1800
    updates = list(islice(DemoSource().read("", clock), steps + 30))
    clock.time += HOUR
    updates += islice(DemoSource().read(updates[-1].cursor, clock), 10)
    end, crisis_at = map(float, updates[-1].cursor.split())
    posts = [post for update in updates for post in update.batch.posts]
    assert NOW - HOUR < crisis_at < NOW < end == clock.time
    assert posts == list(demo_posts(NOW - HISTORY_SECONDS, end, crisis_at))


def test_a_return_after_days_gets_a_gap_and_a_new_crisis():
    later = NOW + 100 * HOUR
    update = next(DemoSource().read(f"{NOW} {NOW - HOUR}", SetClock(later)))
    assert (update.gap.start, update.gap.end) == (NOW, later - HISTORY_SECONDS)
    assert later - HOUR < float(update.cursor.split()[1]) < later
