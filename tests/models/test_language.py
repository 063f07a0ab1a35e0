"""Other languages in Latin script get no label, and English keeps its own."""

import json
import lzma
from pathlib import Path

from redis_server import shipped_scorer

from moodvane.core.post import Original, Post
from moodvane.ingest.archives import Archives
from moodvane.models.language import language_of
from moodvane.models.tokenize import words

HERE = Path(__file__).parent


def test_nine_in_ten_short_posts_in_other_languages_are_unscored():
    lines = (HERE / "other_languages.txt").read_text(encoding="utf-8").splitlines()
    results = shipped_scorer().score(line.partition(" ")[2] for line in lines)
    assert sum(post.label is None for post in results) >= 0.9 * len(lines) > 100


def test_under_one_english_post_in_a_hundred_is_lost(data):
    for name in ("semeval", "everyday", "airline", "debate"):
        with lzma.open(data / f"labelled/en/{name}_test.jsonl.xz") as lines:
            texts = [json.loads(line)["text"] for line in lines]
        lost = sum(language_of(text, words(text)) not in ("en", "") for text in texts)
        assert lost < 0.01 * len(texts), name


def test_other_languages_and_chinese_after_a_name():
    posts = Archives([HERE.parent / "ingest/samples/language_and_slang.csv"]).posts()
    results = shipped_scorer().score(posts)
    assert [post.label for post in results[:6]] == [*[None] * 4, "negative", "positive"]
    assert {post.language for post in results[6:]} == {"en"}


def test_a_retweet_of_a_retweet_typed_by_hand_is_scored():
    post = Post("", kind="repost", original=Original("RT @ann: I love this shop"), lang="en")
    assert shipped_scorer().score([post])[0].label == "positive"
