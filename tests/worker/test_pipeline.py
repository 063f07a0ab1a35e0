import json
import random
import shutil
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from made_up import DAY, START, TOPICS, dump, post, rollups, stored, stream, totals
from msgspec.structs import replace
from redis import OutOfMemoryError
from redis_server import fill, shipped_scorer

from moodvane.core.history import ENTRY, ENTRY_WORDS, no_history
from moodvane.core.post import LABELS, Original, Post
from moodvane.core.settings.topics import Topic
from moodvane.models import PRETRAINED, load
from moodvane.store.redis.positions import Lane
from moodvane.store.redis.workspace import Counts
from moodvane.store.search import Selection
from moodvane.worker.dates import ANCIENT, FUTURE, UNDATED
from moodvane.worker.embedded import idle_watermark
from moodvane.worker.pipeline import Delivery, Fenced, Pipeline
from moodvane.worker.topic_backfill import save_topic, sync_topics


@pytest.fixture
def pipeline(store):
    store.start()
    sync_topics(store, TOPICS)
    return Pipeline(store, shipped_scorer())


def test_batch_size_changes_no_label_context_or_rollup(new_store):
    posts = stream(300)
    results = []
    for size in (1, 7, 2000):
        store = new_store()
        fill(store, posts + posts[:20], TOPICS, batch_size=size)
        scored = [
            (
                one.id,
                one.label,
                one.root,
                one.parent,
                one.conversation,
                one.author_history,
                one.hashtag_history,
                one.topics,
            )
            for one in stored(store)
        ]
        results.append((store.status().counts, scored, rollups(store)))
    assert results[0] == results[1] == results[2]
    assert results[0][0] == Counts(read=320, accepted=300, duplicate=20)


def test_contexts_equal_those_of_the_scorer_with_no_redis(store):
    # Long enough for contexts to age, and to be swept along the way.
    posts = stream(600, seconds=30 * DAY)
    for start in range(0, len(posts), 50):
        fill(store, posts[start : start + 50])
    expected = shipped_scorer().score_posts(posts, no_history)
    table = store.posts.table(Selection(), ["context", "label"])
    assert np.count_nonzero(expected.context) > 5 * len(posts)
    assert table["context"].to_pylist() == expected.context.tolist()
    assert table["label"].to_pylist() == expected.labels.tolist()


def test_rollups_agree_with_the_stored_posts(store):
    fill(store, stream(800), TOPICS, batch_size=9)
    for topic in TOPICS:
        posts = stored(store, topic=topic.name)
        for step in (60, 3600, DAY):
            series = store.rollups.series([topic.name], START, START + DAY, step)
            buckets = [int(one.created_at.timestamp() - START) // step for one in posts]
            classes = [(*LABELS, None).index(one.toward[topic.name].label) for one in posts]
            counted = {cell: n for cell, n in np.ndenumerate(series.posts[0]) if n}
            assert counted == Counter(zip(buckets, classes, strict=True))
            distinct = set(zip(buckets, (one.author for one in posts), strict=True))
            authors = {bucket: n for bucket, n in enumerate(series.authors[0]) if n}
            assert authors == Counter(bucket for bucket, _ in distinct)


def test_a_stale_position_writes_nothing(pipeline, store):
    pipeline.process([Delivery("p0", [post(1)], start=None, end=1)])
    before = dump(store)
    with pytest.raises(Fenced):
        pipeline.process([Delivery("p1", [post(2)], end=1), Delivery("p0", [post(3)], end=2)])
    assert dump(store) == before


def interrupted(store, meanwhile):
    """A pipeline that stalls once, between scoring and committing."""
    pending = [meanwhile]
    return Pipeline(store, shipped_scorer(), on_scored=lambda _: pending and pending.pop()())


def test_a_stalled_worker_is_fenced(pipeline, store):
    batch = [Delivery("p0", [post(1), post(2)], end=2)]
    with pytest.raises(Fenced):
        interrupted(store, lambda: pipeline.process(batch)).process(batch)
    assert sum(totals(store)) == store.status().counts.read == 2


def test_a_post_that_another_worker_commits_meanwhile_counts_once(pipeline, store):
    slow = interrupted(store, lambda: pipeline.process([Delivery("p1", [post(1)], end=1)]))
    assert slow.process([Delivery("p0", [post(1), post(2)], end=2)]) == Counts(2, 1, 1)
    assert sum(totals(store)) == 2


def test_a_topic_added_during_a_batch_gets_that_batch(pipeline, store):
    slow = interrupted(store, lambda: save_topic(store, Topic("love", "love")))
    slow.process([Delivery("p0", [post(1)])])
    assert sum(totals(store, "love")) == 1


def test_workers_racing_over_the_same_posts_count_each_once(pipeline, store):
    posts = stream(300)

    def work(seed):
        own, order = Pipeline(store, shipped_scorer()), random.Random(seed).sample(posts, 300)
        for start in range(0, 300, 10):
            own.process([Delivery(f"p{seed}", order[start : start + 10])])
            own.advance(START)

    with ThreadPoolExecutor() as threads:
        list(threads.map(work, range(3)))
    assert store.status().counts == Counts(read=900, accepted=300, duplicate=600)
    assert sum(totals(store)) == len(stored(store)) == 300


def test_a_full_redis_takes_none_of_a_batch(pipeline, store):
    batch, before = [Delivery("p0", stream(50), end=50)], dump(store)
    store.redis.config_set("maxmemory", 1)
    try:
        with pytest.raises(OutOfMemoryError):
            pipeline.process(batch)
        assert dump(store) == before
    finally:
        store.redis.config_set("maxmemory", 0)
    assert pipeline.process(batch).accepted == 50


def test_every_row_is_accounted_for(pipeline, store):
    now = [post(n, 20 * DAY) for n in range(5)]
    future = post("future", time.time() - START + 2 * DAY)
    rows = [
        *now,
        now[0],
        post("zero", -START),
        future,
        Post("undated"),
        post("gone", action="delete"),
    ]
    counts = pipeline.process([Delivery("p0", rows, ignored=2)])
    assert counts == store.status().counts == Counts(12, 5, duplicate=1, rejected=3, ignored=3)
    assert store.health.reasons() == {ANCIENT: 1, FUTURE: 1, UNDATED: 1}
    assert "post zero" in store.health.rejects()[-1].place


def test_one_wild_date_moves_no_watermark(pipeline, store):
    posts = stream(40)
    wild = post("wild", 900 * DAY)
    for one in [*posts[:20], wild, wild, wild, wild, wild, *posts[20:]]:
        pipeline.process([Delivery("p0", [one])])
    assert store.lanes()["p0"].watermark < START + DAY
    assert store.status().counts.accepted == 41
    pipeline.process([Delivery("p0", [post(f"later{n}", 300 * DAY) for n in range(5)])])
    assert store.lanes()["p0"].watermark == START + 300 * DAY


def test_a_reply_finds_its_parent_in_another_lane_of_the_batch(pipeline, store):
    parent, reply = post(1, 0), post(2, 60, "so true", parent_id="1", kind="reply")
    pipeline.process([Delivery("p0", [reply]), Delivery("p1", [parent])])
    first, second = stored(store)
    assert second.parent == first.key


@pytest.mark.parametrize("order", [1, -1])
def test_a_language_topic_does_not_depend_on_what_history_holds(store, order):
    root = post(1)
    bare = post(2, 1, "", kind="repost", parent_id="1")
    carrying = replace(bare, id="3", original=Original(root.text, "1"))
    fill(store, [root, bare, carrying][::order], [Topic("at once", "lang:en")], batch_size=1)
    save_topic(store, Topic("filled in", "lang:en OR lang:fr"))
    for topic in ("at once", "filled in"):
        assert {one.id for one in stored(store, topic=topic)} == {"1", "3"}


def test_floods_are_folded_and_crowds_are_not(store):
    words = [f"{a}{b}{c}" for a in "bcdfghjklm" for b in "aeiou" for c in "nprstv"]
    copies = [post(f"c{n}", n, f"Acme is a scam {n} https://e.test/{n}") for n in range(300)]
    bot = [post(f"b{n}", 3600 + n, f"acme {w}", author="bot") for n, w in enumerate(words)]
    crowd = [post(f"p{n}", 7200 + n, f"acme {w}") for n, w in enumerate(words)]
    fill(store, copies + bot + crowd, TOPICS, batch_size=70)
    series = store.rollups.series(["acme"], START, START + 3 * 3600, 3600)
    assert series.authors[0].tolist() == [300, 1, 300]
    assert series.folded[0].sum(1).tolist() == [pytest.approx(1, abs=1)] * 2 + [300]


def test_posts_with_no_time_of_day_make_no_midnight_spike(store):
    fill(store, [replace(one, created_at=post(0).created_at, date_only=True) for one in stream(9)])
    assert store.rollups.minutes(START, START + DAY).sums.folded.sum() == 0
    assert store.rollups.series(["*"], START, START + DAY, DAY).folded.sum() > 0


def test_the_watermark_goes_on_at_the_clocks_pace_while_idle():
    assert idle_watermark(Lane(), 9000, 9010) is None
    assert idle_watermark(Lane(unconfirmed=(8990,)), 9000, 9010) == 9000
    assert idle_watermark(Lane(watermark=100, unconfirmed=(4000,)), 9000, 9010) == 110


def test_swapping_the_model_keeps_rollups_and_ignores_the_old_vocabulary(new_store, tmp_path):
    folder = shutil.copytree(PRETRAINED / "en", tmp_path / "en")
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | {"id": "0badc0de" * 2}))
    earlier = [post(n, n, f"acme #launch {word}") for n, word in enumerate(["delay", "refund"])]

    def in_context(scorer, scramble):
        store = new_store()
        fill(store, earlier, TOPICS)
        for key, value in store.redis.hgetall(store.key("history")).items() if scramble else ():
            entries = np.frombuffer(value, ENTRY).copy()
            entries["words"] = np.arange(500, 500 + ENTRY_WORDS)
            store.redis.hset(store.key("history"), key, entries.tobytes())
        Pipeline(store, scorer).process([Delivery("test", [post(9, 9, "acme #launch today")])])
        assert sum(totals(store, "acme")) == 3
        assert [one.model for one in stored(store)] == [shipped_scorer().id] * 2 + [scorer.id]
        assert len(stored(store)[-1].hashtag_history) == 2
        return store.posts.table(Selection(), ["probabilities"]).to_pylist()[-1]

    assert in_context(shipped_scorer(), False) != in_context(shipped_scorer(), True)
    assert in_context(load(folder), False) == in_context(load(folder), True)


ODD = st.text(max_size=8)
ODD_POSTS = st.builds(
    Post,
    text=ODD,
    id=st.sampled_from(["", "1", "2", "\0"]),
    created_at=st.none() | st.datetimes(timezones=st.just(UTC)),
    author=ODD,
    parent_id=st.sampled_from(["", "1", "2"]),
    platform=st.sampled_from(["", "x", '"\0']),
    action=st.sampled_from(["create", "create", "edit", "delete"]),
    likes=st.integers(),
)


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(ODD_POSTS, max_size=12), st.integers(1, 12))
def test_whatever_arrives_the_books_balance(new_store, posts, batch_size):
    store = new_store()
    counts = fill(store, posts, TOPICS, batch_size=batch_size)
    assert counts.read == len(posts)
    assert counts.duplicate >= 0
    assert sum(totals(store)) == len(stored(store)) == counts.accepted - counts.deleted
