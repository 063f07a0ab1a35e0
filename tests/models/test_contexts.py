from collections import Counter
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from moodvane.core.history import ENTRY, ENTRY_WORDS, KINDS, SLOTS, WINDOW, no_history
from moodvane.core.post import Original, Post, post_key
from moodvane.models import load
from moodvane.models.memory import InMemoryHistory
from moodvane.models.summaries import KEYWORDS, summarise

START = datetime(2012, 1, 1, tzinfo=UTC)
TEXTS = ["love it", "awful delay", "太差了", "很满意", "", "转发微博", "Это плохо", "好//@a:差"]


@pytest.fixture(scope="module")
def scorer():
    return load()


def post(number, text="love it", hours=0, **fields):
    return Post(text, str(number), START + timedelta(hours=hours), **fields)


@st.composite
def streams(draw):
    earlier = st.sampled_from(["", "", "0", "1", "2", "5", "30"])
    return [
        post(
            number,
            draw(st.sampled_from(["", "#a ", "#b #a "])) + draw(st.sampled_from(TEXTS)),
            draw(st.sampled_from([0, 1, 1, 2, 400])),
            author=draw(st.sampled_from(["", "u", "u", "v"])),
            conversation_id=draw(earlier),
            parent_id=draw(earlier),
        )
        for number in range(draw(st.integers(1, 50)))
    ]


def members(scores, posts, row, columns):
    ids = {post_key(post): post.id for post in posts}
    return [ids.get(key) for key in scores.context[row, columns].view("V8").tolist() if any(key)]


@given(streams(), st.integers(1, 9))
def test_results_do_not_depend_on_the_batch_size(scorer, posts, size):
    whole, memory, parts = scorer.score_posts(posts, no_history), InMemoryHistory(), []
    for start in range(0, len(posts), size):
        parts.append(scorer.score_posts(posts[start : start + size], memory.recall))
        memory.remember(parts[-1])
    for name in ("probabilities", "alone", "context"):
        joined = np.concatenate([getattr(part, name) for part in parts])
        np.testing.assert_array_equal(joined, getattr(whole, name))


@given(streams())
def test_an_authors_context_is_their_latest_posts_that_are_neither_later_nor_too_old(scorer, posts):
    scores = scorer.score_posts(posts, no_history)
    fresh = [
        post
        for post, label in zip(posts, scores.labels, strict=True)
        if label >= 0 and post.text not in ("", "转发微博")
    ]
    for place, this in enumerate(fresh):
        latest = [other for other in fresh[:place] if this.author and other.author == this.author]
        expected = [
            other.id
            for other in reversed(latest[-WINDOW:])
            if timedelta(0) <= this.created_at - other.created_at <= timedelta(days=7)
        ]
        assert members(scores, posts, int(this.id), KINDS["author"]) == expected


def test_a_reply_sees_its_parent_its_root_and_the_thread(scorer):
    posts = [
        post(0),
        post(1, conversation_id="0", parent_id="0"),
        post(2, "elsewhere"),
        post(3, conversation_id="0", parent_id="1"),
    ]
    scores = scorer.score_posts(posts, no_history)
    assert members(scores, posts, 3, KINDS["conversation"]) == ["1", "0", "1", "0"]


def test_several_hashtags_share_the_window(scorer):
    posts = [post(0, "#rare one"), *(post(n, "#busy one") for n in range(1, 40))]
    posts.append(post(40, "#busy #rare both"))
    found = members(scorer.score_posts(posts, no_history), posts, 40, KINDS["hashtag"])
    assert found == ["39", "0", *map(str, range(38, 39 - WINDOW // 2, -1))]


def test_a_wordless_repost_takes_the_nearest_words_and_is_no_context(scorer):
    posts = [
        post(0, "太差了，再也不买"),
        post(1, "转发微博", parent_id="0", author="u"),
        post(2, "", parent_id="1"),
        post(3, "", parent_id="lost", conversation_id="0"),
        post(4, "//@a://@b:太差了，再也不买//@c:很满意"),
        post(5, "", original=Original("太差了，再也不买")),
        post(6, "", parent_id="0", kind="reply"),
        post(7, "", parent_id="lost"),
        post(8, "很满意", author="u"),
    ]
    scores = scorer.score_posts(posts, no_history)
    assert scores.labels.tolist() == [0, 0, 0, 0, 0, 0, -1, -1, 2]
    assert (scores.probabilities[1:6] == scores.alone[0]).all()
    assert not scores.context[8].any()


def test_history_holds_context_free_scores(scorer):
    posts = [post(n, "awful delay" if n < 9 else "ok then", author="u") for n in range(10)]
    scores = scorer.score_posts(posts, no_history)
    assert scores.probabilities[9, 0] > scores.alone[9, 0]
    assert np.rint(scores.alone * 65_535).tolist() == scores.entries["scores"].tolist()


@pytest.mark.parametrize("seed", range(5))
def test_keywords_are_the_highest_in_tf_idf(seed):
    random = np.random.default_rng(seed)
    pool = np.zeros(WINDOW + 1, ENTRY)
    pool["words"][1:] = random.integers(0, 400, (WINDOW, ENTRY_WORDS))
    idf = random.uniform(1, 9, 400).astype(np.float32)
    rows = np.zeros((1, SLOTS), np.int64)
    rows[0, KINDS["author"]] = np.arange(1, WINDOW + 1)
    keywords = summarise(pool, rows, np.zeros(1), idf, tag=0)[1][0]

    weights = {w: n * idf[w] for w, n in Counter(pool["words"].ravel().tolist()).items() if w}
    chosen = set(keywords[1].tolist())
    assert len(chosen) == KEYWORDS
    assert not keywords[[0, 2]].any()
    left = max(weight for word, weight in weights.items() if word not in chosen)
    assert min(weights[word] for word in chosen) > left - 1 / 8
    assert not summarise(pool, rows, np.zeros(1), idf, tag=1)[1].any()
