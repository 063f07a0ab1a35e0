import random

import pytest
from made_up import DAY, START, TOPICS, in_pieces, post, stored, stream
from redis_server import fill

from moodvane.core.errors import MoodvaneError
from moodvane.core.matcher import Matcher
from moodvane.core.post import Original, Post, id_key
from moodvane.store.search import Selection

pytestmark = pytest.mark.usefixtures("either_place")


@pytest.fixture
def shuffled(store):
    """Blocks that overlap in time."""
    fill(store, random.Random(0).sample(stream(300), 300), TOPICS, batch_size=40)
    return store


def test_a_post_comes_back_as_it_went_in(store):
    original = Original("原文", "7", "w", "W")
    sent = post(1, text="退款😡 =1+1", original=original, likes=10**18, url="https://e.test/1")
    fill(store, [sent])
    (found,) = store.posts.get([id_key("x", "1"), id_key("x", "2")]).values()
    assert all(getattr(found, name) == getattr(sent, name) for name in Post.__struct_fields__)
    assert len(found.alone) == 3
    assert found.model


def test_scan_and_latest_are_in_time_order(shuffled):
    posts = stored(shuffled)
    assert [one.created_at for one in posts] == [one.created_at for one in stream(300)]
    assert shuffled.posts.latest(Selection(), 70) == posts[::-1][:70]


def test_each_field_of_a_selection_filters(shuffled):
    posts, middle = stored(shuffled), START + 5000
    thread = next(one.conversation_id for one in posts if one.conversation_id)
    for where, keeps in [
        ({"start": middle}, lambda one: one.created_at.timestamp() >= middle),
        ({"end": middle}, lambda one: one.created_at.timestamp() < middle),
        ({"topic": "tea"}, lambda one: "tea" in one.topics),
        ({"language": "zh", "platform": "x"}, lambda one: one.language == "zh"),
        ({"label": "negative"}, lambda one: one.label == "negative"),
        ({"label": "unscored"}, lambda one: one.label is None),
        ({"author": "u3"}, lambda one: one.author == "u3"),
        ({"thread": thread}, lambda one: thread in (one.id, one.conversation_id)),
    ]:
        assert stored(shuffled, **where) == list(filter(keeps, posts)) != []


@pytest.mark.parametrize(
    "query",
    [
        "ＡＣＭＥ",
        "acm",
        "acm* -love",
        "#launch OR 難喝",
        "from:U3",
        "NOT acme",
        "lang:zh OR -#launch -from:u2",
        '"[怒]"',
    ],
)
def test_search_finds_what_a_topic_would(shuffled, query):
    posts = stored(shuffled)
    languages = [one.language if one.text or one.original else "und" for one in posts]
    matches = Matcher([query]).match(posts, languages)
    expected = [one for one, match in zip(posts, matches, strict=True) if match]
    found = shuffled.posts.search(Selection(query=query), 5)
    assert (found.total, found.posts) == (len(expected), expected[::-1][:5])


def test_busiest_hashtags_are_counted_or_with_many_posts_estimated(store, monkeypatch):
    texts = ["#one and #two", "#one", "#新品#", "#one #one"]
    fill(store, [post(n, n, texts[n % 4]) for n in range(80)], batch_size=8)
    assert store.posts.hashtags(Selection(), 2) == [("one", 60), ("two", 20)]
    monkeypatch.setattr("moodvane.store.posts.HASHTAG_SAMPLE", 30)
    assert store.posts.hashtags(Selection(), 1) == [("one", pytest.approx(60, abs=12))]


def test_a_reader_is_not_disturbed_by_a_merge(store):
    posts = [post(n, n) for n in range(40)]
    fill(store, posts[:15], batch_size=1)
    reading = in_pieces(store)
    seen = next(reading)
    fill(store, posts[15:], batch_size=1)
    assert len(store.blocks.between()) == 1
    assert [one.id for one in sum(reading, seen)] == [one.id for one in posts[:15]]


def test_an_empty_workspace_answers_with_nothing(store):
    where = Selection(query="acme")
    assert store.posts.latest(where) == store.posts.hashtags(where) == stored(store) == []
    assert store.posts.search(where).total == 0
    assert store.rollups.series(["*"], START, START + DAY, 60).posts.sum() == 0
    with pytest.raises(MoodvaneError, match="no topic 'acme'"):
        store.posts.latest(Selection(topic="acme"))


def test_series_filter_by_platform_and_language(store):
    fill(store, [post(1), post(2, text="这家奶茶太好喝了"), post(3, platform="bluesky")])
    assert store.rollups.facets() == [("bluesky", "en"), ("x", "en"), ("x", "zh")]
    for facet, posts in [(("x", None), 2), ((None, "en"), 2), (("x", "zh"), 1), (("y", None), 0)]:
        assert store.rollups.series(["*"], START, START + 60, 60, *facet).posts.sum() == posts
