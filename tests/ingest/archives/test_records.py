import json
from datetime import UTC, datetime

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moodvane.api.files import post_writer
from moodvane.core.post import Original, Post, ScoredPost
from moodvane.ingest.limits import MAX_RECORD_BYTES, MAX_TEXT
from moodvane.ingest.records import RecordDecoder

NOW = datetime(2024, 5, 1, 9, 30, tzinfo=UTC)
GOOD = {"id": "1", "text": "hi", "created_at": "2024-05-01T09:30:00Z"}

texts = st.lists(st.sampled_from([*' @=-\n",a好😡', "&amp;", "<br>", "RT @a: ", "007"])).map(
    "".join
)
ids = st.sampled_from(["0", "7", "4912345678901230", "1571234567890123456", "at://a.b/c"])
posts = st.builds(
    Post,
    text=texts,
    id=ids,
    created_at=st.datetimes(datetime(2006, 1, 1), datetime(2040, 1, 1), timezones=st.just(UTC)),
    author=st.sampled_from(["", "u1"]),
    author_name=texts,
    conversation_id=st.just("") | ids,
    parent_id=st.just("") | ids,
    parent_text=texts,
    platform=st.sampled_from(["", "x", "weibo"]),
    kind=st.sampled_from(["post", "reply", "repost", "quote"]),
    original=st.none() | st.builds(Original, texts, ids),
    action=st.sampled_from(["create", "edit", "delete"]),
    lang=st.sampled_from(["", "en"]),
    likes=st.integers(0, 10**6),
    date_only=st.booleans(),
)


def scored(post):
    fields = msgspec.structs.asdict(post)
    scores = {"negative": 0.5, "neutral": 0.25, "positive": 0.25}
    return ScoredPost(**fields, **scores, language="zh", label="negative", topics=["a", "b"])


@given(posts)
def test_our_own_format_reads_back_unchanged(post):
    decoder = RecordDecoder()
    for line in map(msgspec.json.encode, (post, scored(post))):
        assert decoder.own_posts([line]) == [post]
        assert decoder.decode(line).posts == [post]
        assert decoder.decode({**json.loads(line), "unknown": 1}).posts == [post]


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
@settings(max_examples=25)
@given(some=st.lists(posts, min_size=1, max_size=8))
def test_exports_read_back_unchanged(save, read_paths, suffix, some):
    path = save(f"export.{suffix}", b"")
    with post_writer(path) as write:
        write(list(map(scored, some)))
    assert read_paths(path).posts == some


@pytest.mark.parametrize(
    "change",
    [
        {"id": 1},
        {"created_at": 1714555800},
        {"created_at": 1714555800000},
        {"created_at": "2024-05-01 09:30:00"},
        {"created_at": "Wed May 01 09:30:00 +0000 2024"},
        {"author": None, "likes": "0", "version": "1"},
    ],
)
def test_other_producers_spellings(change):
    assert RecordDecoder().decode(GOOD | change).posts == [Post("hi", "1", NOW)]


def test_a_record_s_zone_does_not_depend_on_those_before_it():
    decoder, naive = RecordDecoder(), {**GOOD, "created_at": "2024-05-01 09:30"}
    found = [decoder.decode({**naive, "platform": name}).posts[0] for name in ("x", "weibo", "x")]
    assert [post.created_at.hour for post in found] == [9, 1, 9]


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        (GOOD | {"version": 2}, "unknown record version"),
        ({"version": 2, "payload": "hi"}, "unknown record version"),
        (GOOD | {"text": "a" * (MAX_TEXT + 1)}, "text longer"),
        (GOOD | {"author_name": "a" * 20_000}, "names longer"),
        (GOOD | {"text": ["hi"]}, "no text"),
        (GOOD | {"created_at": "0001-01-01T00:00:00+08:00"}, "dated outside"),
        (GOOD | {"created_at": "soon"}, "unreadable time"),
        (GOOD | {"action": "archive"}, "action"),
        ({"text": "hi"}, "no time"),
        (b'{"text": "hi', "not valid JSON"),
        (b"\xff\x00", "not valid JSON"),
        (b"5", "not a JSON object"),
        pytest.param(b'{"a":' * 5000 + b"1" + b"}" * 5000, "nested too deeply", id="deep"),
        pytest.param(b" " * (MAX_RECORD_BYTES + 1), "longer than", id="long"),
    ],
)
def test_bad_records_are_rejected_with_the_reason(value, reason):
    decoder = RecordDecoder()
    data = value if isinstance(value, bytes) else json.dumps(value).encode()
    decoder.decode(GOOD)
    batch = decoder.decode(data, "posts/0@5")
    [row] = batch.rejected
    assert reason in row.reason and row.place == "posts/0@5" and batch.read == 1
    assert decoder.own_posts([json.dumps(GOOD).encode(), data]) is None


def test_half_an_emoji_and_nan_cost_no_post():
    line = '{"text": "cut \\ud83d", "likes": NaN, "created_at": "2024-05-01T09:30:00Z"}'
    assert RecordDecoder().decode(line).posts == [Post("cut \ufffd", created_at=NOW)]


KEYS = """id id_str idstr text full_text content created_at create_time user author data includes
    tweets statuses delete status action reason version original parent_id retweeted_status did
    time_us commit record collection operation rkey referenced_tweets type likes platform url bid
    crawl_time edit_history_tweet_ids entities legacy rest_id core globalObjects instructions post
    uri value reply embed comments title edit_control edit_tweet_ids article"""
VALUES = [
    *GOOD.values(),
    "delete",
    "weibo",
    "今天 25:61",
    "2月30日",
    "9999-12-31 23:59",
    "²",
    "4.9E+15",
    "at://did:a/app.bsky.feed.post/k",
]
scalars = st.sampled_from([None, True, *VALUES]) | st.integers() | st.floats() | st.text(max_size=4)
keys = st.sampled_from(KEYS.split())
values = st.recursive(
    scalars, lambda v: st.lists(v, max_size=2) | st.dictionaries(keys, v), max_leaves=8
)


@settings(max_examples=300)
@given(st.sampled_from([{}, GOOD]), st.dictionaries(keys, values, max_size=5))
def test_any_record_is_accounted_for(base, record):
    batch = RecordDecoder().decode(base | record)
    assert batch.read >= 1
    assert (
        msgspec.msgpack.decode(msgspec.msgpack.encode(batch.posts), type=list[Post]) == batch.posts
    )
    msgspec.json.encode(batch.rejected)
