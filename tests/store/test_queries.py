"""Each kind of term gives the same posts as they arrive, in a filled-in past and in a search."""

import msgspec
import pytest
from made_up import post, stored
from redis_server import fill

from moodvane.core.post import Original
from moodvane.core.query import QueryError
from moodvane.core.settings.topics import Topic
from moodvane.store.search import Selection
from moodvane.worker.topic_backfill import save_topic

pytestmark = pytest.mark.usefixtures("either_place")

POSTS = [
    post("a", 0, "The US wants a trade deal", likes=10),
    post("b", 1, "no deal for us or for the trade unions", reposts=3),
    post("c", 2, "agreed", kind="reply", parent_id="a", parent_author_name="Shop"),
    post("d", 3, "", kind="repost", parent_id="a", original=Original("The US wants a deal", "a")),
    post("e", 4, "@shop slow re\u200bfund"),
]
QUERIES = {
    "trade NEAR/1 deal": "a",
    "deal -(trade NEAR/1 deal)": "bd",
    "{US}": "ad",
    "-{US}": "bce",
    "to:shop": "ce",
    "is:reply OR is:repost": "cd",
    "deal -is:repost": "ab",
    "min_likes:10 OR min_reposts:3": "ab",
    "refund": "e",
}


def ids(posts):
    return "".join(sorted(one.id for one in posts))


def test_live_filled_in_and_searched(new_store):
    early, late, topics = new_store(), new_store(), [Topic(query, query) for query in QUERIES]
    fill(early, POSTS, topics)
    fill(late, POSTS, [])
    for topic in topics:
        save_topic(late, topic)
    for query, expected in QUERIES.items():
        for store in (early, late):
            assert ids(one for one in stored(store) if query in one.topics) == expected, query
        assert ids(late.posts.latest(Selection(query=query))) == expected, query


def test_a_stored_query_that_is_now_an_error_goes_on_as_it_was(store):
    fill(store, POSTS[:1], [Topic("old", "placeholder")])
    topics = store.topics.current()
    topics.topics["old"] = Topic("old", "tea NEAR cold"), "dashboard"
    topics.series[-1].query, topics.version = "tea NEAR cold", b"released"
    saved = {"version": topics.version, "set": msgspec.msgpack.encode(topics)}
    transaction = store.transaction()
    transaction.put("topics", saved)
    transaction.commit()

    save_topic(store, Topic("new", "deal"))
    fill(store, [post("f", 9, "cold tea near me")])
    assert [one.topics for one in stored(store) if one.id == "f"] == [["old"]]
    with pytest.raises(QueryError):
        store.posts.latest(Selection(query="tea NEAR cold"))
