"""A forgotten or deleted post's words leave every post that carried them, and no others' do."""

from pathlib import Path

import pyarrow.parquet as pq
import pytest
from made_up import DAY, dump, post, stored
from redis_server import fill, shipped_scorer

from moodvane.core.post import Original
from moodvane.core.weibo_ids import numeric_id
from moodvane.store.forgetting import forget
from moodvane.store.search import Selection
from moodvane.worker.pipeline import Pipeline

pytestmark = pytest.mark.usefixtures("either_place")

WORDS = "我的袋鼠病了，好难过"
ROOT = Original("动物园今天开门", "root", "zoo")


def weibo(id, seconds, text, **fields):
    return post(id, seconds, text, **{"platform": "weibo", "kind": "repost"} | fields)


def thread(name, links):
    """A's words are one, two and three hops down. `links` is what the source says of a repost."""
    chains = {
        "a": WORDS,
        "b": f"抱抱//@ann:{WORDS}",
        "c": f"唉//@bob:抱抱//@ann:{WORDS}",
        "d": f"//@cat:唉//@bob:抱抱//@ann:{WORDS[:7]}…",
    }
    posts, parent = [weibo("root", 0, ROOT.text, author="zoo", kind="post")], "root"
    for seconds, (id, text) in enumerate(chains.items(), 1):
        fields = {
            "the root as its parent": {"parent_id": "root", "original": ROOT},
            "only its parent": {"parent_id": parent},
            "its parent and thread": {"parent_id": parent, "conversation_id": "root"},
        }[links]
        posts.append(weibo(id, seconds, text, author_name=name * (id == "a"), **fields))
        parent = id
    return posts


def everywhere(store):
    """All the text of the stored posts, of Redis, and of every file of the table."""
    files = Path(store.folder().address).glob("*.parquet")
    held = [value for key, value in dump(store).items() if b"erased" in key]
    return f"{stored(store)} {[pq.read_table(path).to_pylist() for path in files]} {held}"


def erase(store, how, id="a", platform="weibo"):
    if how == "delete":
        fill(store, [post(id, text="", action="delete", platform=platform)])
        return Pipeline(store, shipped_scorer()).upkeep.finish()
    return forget(store, **{"post_ids": [id]} if how == "post" else {"authors": [f"u{id}"]})


@pytest.mark.parametrize("how", ["post", "author", "delete"])
@pytest.mark.parametrize(
    ("name", "links"),
    [
        ("ann", "the root as its parent"),
        ("", "the root as its parent"),
        ("", "only its parent"),
        ("renamed", "its parent and thread"),
    ],
)
def test_words_leave_chains_at_any_depth(store, how, name, links):
    stranger = weibo("s", 9, f"别的//@eve:{WORDS[:2]}", parent_id="other")
    fill(store, [*thread(name, links), stranger], batch_size=2)
    assert erase(store, how) in [None, (1, 3)]
    assert "袋鼠" not in everywhere(store)
    assert store.posts.search(Selection(query="袋鼠")).total == 0
    assert [one.text for one in stored(store)][1:] == [
        "抱抱",
        "唉//@bob:抱抱",
        "//@cat:唉//@bob:抱抱",
        stranger.text,
    ]


def test_the_hops_of_others_stay_and_forgetting_twice_takes_no_more(store):
    fill(store, thread("ann", "its parent and thread"))
    for _ in range(2):
        forget(store, ["b"])
        assert stored(store)[2].text == f"唉//@…://@ann:{WORDS}"


def test_forgetting_a_root_twice_leaves_the_chains_of_its_reposts(store):
    fill(store, posts := thread("ann", "the root as its parent"))
    assert [forget(store, ["root"]) for _ in range(2)] == [(1, 4), (0, 0)]
    assert [(one.text, one.original) for one in stored(store)] == [
        (p.text, None) for p in posts[1:]
    ]


def test_a_post_that_was_never_stored_is_known_from_its_repost(store):
    fill(store, [one for one in thread("", "its parent and thread") if one.id != "a"], batch_size=1)
    assert forget(store, ["a"]) == (0, 3)
    assert "袋鼠" not in everywhere(store)


def test_an_author_is_forgotten_only_on_their_own_platform(store):
    repost = weibo(8, 1, "同意//@ann:这是另一回事", parent_id="7", parent_text="这是另一回事")
    fill(store, [post(7, 0, "my quokka is ill", author_name="ann"), repost])
    assert forget(store, authors=["u7"]) == (1, 0)
    assert [(one.text, one.parent_text) for one in stored(store)] == [
        (repost.text, repost.parent_text)
    ]


@pytest.mark.parametrize("how", ["post", "author", "delete"])
def test_an_original_that_only_retweets_carry(store, how):
    original = Original("my quokka is ill", "1", "u1", "ann")
    fields = {"kind": "repost", "parent_id": "1", "original": original}
    fill(store, [post(n, n, "RT @ann: my quokka…" * (n % 2), **fields) for n in range(2, 90)])
    assert erase(store, how, "1", "x") in [None, (0, 88)]
    assert "quokka" not in everywhere(store)
    assert len(stored(store)) == 88


def test_words_that_are_carried_with_no_id(store):
    carriers = [weibo(1, 1, "抱抱", original=Original(WORDS)), weibo(2, 2, "唉", parent_text=WORDS)]
    fill(store, [weibo("a", 0, WORDS), *carriers])
    assert forget(store, ["a"]) == (1, 2)
    assert "袋鼠" not in everywhere(store)


def test_a_repost_that_comes_after_the_delete_brings_nothing_back(store):
    fill(store, [post(1, 0, "my quokka is ill"), post(1, text="", action="delete")], batch_size=1)
    fill(store, [post(n, 90 * DAY) for n in range(10, 20)])
    original = Original("my quokka is ill", "1")
    fill(store, [post(2, 91 * DAY, "", kind="repost", original=original), post(1, 0, "quokka")])
    assert "quokka" not in f"{stored(store)}"
    assert len(stored(store)) == 11


def test_a_weibo_post_is_found_by_either_spelling_of_its_id(store):
    fill(store, [weibo(numeric_id("IvKyMv3FR"), 0, WORDS)])
    assert forget(store, ["IvKyMv3FR"]).removed == 1
