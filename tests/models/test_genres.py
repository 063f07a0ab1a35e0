import json
import lzma
import re
import tomllib
from collections import Counter
from pathlib import Path

import pytest

from moodvane.core.post import Post
from moodvane.models.recipe import genre_cases, genres
from moodvane.models.recipe.corpus import Data
from moodvane.models.recipe.genre_texts import stored_genres, text_key

GENRES = {"personal", "news", "promotion"}
FLOOD = "Police say the bridge on the northern road is closed after overnight flooding url"


def data_of(folder, language, streams, tweets=()):
    """A made-up data folder, with posts by the name of their stream."""
    (folder / "unlabelled").mkdir()
    lines = "".join(json.dumps({"text": text, "source": source}) + "\n" for text, source in tweets)
    (folder / "unlabelled/en_tweets.jsonl.xz").write_bytes(lzma.compress(lines.encode()))
    return Data(folder, language, None, lambda path: streams.get(path.name.partition(".")[0], []))


def test_english_rules_label_clear_posts_and_skip_the_rest(tmp_path):
    wanted = {
        "Shop now and get 20% off all our candles url": ("tweets_with_emoji", "promotion"),
        "Walking lowers blood pressure, study finds url": ("health_news", "news"),
        "lol my sister swears she saw a shark in the flood url": ("crisislex", "personal"),
    }
    tweets = [(text, source) for text, (source, _) in wanted.items()]
    data = data_of(tmp_path, "en", {}, [*tweets, ("The river this morning url", "crisislex")])
    assert genres.genre_labels(data, "en") == {text: genre for text, (_, genre) in wanted.items()}


def test_the_authors_name_counts_and_only_own_words_are_kept(tmp_path):
    posts = [
        Post("城南大桥下周起封闭施工，车辆可绕行环城路。", author_name="青禾日报"),
        Post("城北小学下周起调整放学时间，家长可提前到校。", author_name="小橙子"),
        Post("我真的好想出门吃火锅啊//@小橙子:在家待着", author_name="阿岚"),
    ]
    labels = genres.genre_labels(data_of(tmp_path, "zh", {"weibo_covid": posts}), "zh")
    assert labels == {posts[0].text: "news", "我真的好想出门吃火锅啊": "personal"}


def test_copies_of_a_template_are_capped(tmp_path):
    advert = "Shop now for the finest scented candles in {} url"
    tweets = [(advert.format("x" * n + "ville"), "tweets_with_emoji") for n in range(10)]
    assert len(genres.genre_labels(data_of(tmp_path, "en", {}, tweets), "en")) == genres.MOST_COPIES


def test_a_case_and_its_near_copies_are_not_for_training(tmp_path, monkeypatch):
    other = "Officials say two schools will reopen on Monday as the water recedes url"
    texts = [FLOOD, f"BREAKING: {FLOOD} #storm", other]
    data = data_of(tmp_path, "en", {}, [(text, "crisislex") for text in texts])
    assert FLOOD in genres.genre_labels(data, "en")
    monkeypatch.setattr(genre_cases, "stored_genres", lambda _: {text_key(FLOOD): "news"})
    halves = genre_cases.genre_cases(data, "en")
    assert halves["dev"] | halves["test"] == {FLOOD: "news"}
    assert genres.genre_labels(data, "en") == {other: "news"}


@pytest.mark.parametrize("language", ["en", "zh"])
def test_each_genre_has_enough_cases_and_no_rule_reads_a_test_file(language):
    counts = Counter(stored_genres(f"genre_cases_{language}.txt").values())
    assert counts.keys() == GENRES
    assert min(counts.values()) >= 80
    rules = Path(genres.__file__).with_name(f"genres_{language}.toml").read_text(encoding="utf-8")
    assert not any(re.search("_(dev|test)", name) for name in tomllib.loads(rules)["files"])


@pytest.mark.parametrize("language", ["en", "zh"])
def test_phrases_are_filled_and_a_link_gives_no_genre_away(language):
    made = genres.genre_phrases(language, 3000, seed=0)
    assert not any(re.search(r"<\w+>|[|\n]|@\w", text) for text, _ in made)
    kinds = Counter((genre, "url" in text) for text, genre in made)
    assert all(kinds[genre, linked] > 150 for genre in GENRES for linked in (True, False))
