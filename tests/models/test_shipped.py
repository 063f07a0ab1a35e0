"""The shipped models, as they are served."""

import json
import random
import re
import shutil

import numpy as np
import pytest

from moodvane.api.labelled import examples_in
from moodvane.core.errors import MoodvaneError
from moodvane.core.history import no_history
from moodvane.core.post import Post
from moodvane.ingest.options import ReadOptions
from moodvane.models import PRETRAINED, load
from moodvane.models.evaluation import evaluate

NEGATIVE, NEUTRAL, POSITIVE = {"negative"}, {"neutral"}, {"positive"}
# The recipe's templates teach these kinds. Bare emoticons aside, they can produce none of these.
KINDS = [
    ("No complaints so far", NEUTRAL | POSITIVE),
    ("Nothing wrong with the sound", NEUTRAL | POSITIVE),
    ("I never liked this app", NEGATIVE),
    ("The soup wasn't delicious", NEGATIVE),
    ("这次很不满意", NEGATIVE),
    ("今天一点都不开心", NEGATIVE),
    ("一点也不难用", NEUTRAL | POSITIVE),
    ("打针完全不可怕", NEUTRAL | POSITIVE),
    ("nothing in my size :(", NEGATIVE),
    ("the concert moved to June 😞", NEGATIVE),
    ("thanks 💓💓💓💓", POSITIVE),
    ("又延误了[怒]", NEGATIVE),
    ("周末去爬山[太开心]", POSITIVE),
    ("[good][good]", POSITIVE),
    ("[鲜花][鲜花][鲜花][鲜花]", POSITIVE),
    ("Kindly fix your billing", NEGATIVE | NEUTRAL),
    ("I would appreciate it if you returned my money", NEGATIVE | NEUTRAL),
    ("发布会定于周三十点举行", NEUTRAL),
    ("地铁二号线下月起调整首班车时间", NEUTRAL),
    ("The meeting starts at ten on Wednesday", NEUTRAL),
    ("Parliament returns from recess in September", NEUTRAL),
]


@pytest.fixture(scope="module")
def scorer():
    return load()


@pytest.mark.parametrize(("text", "allowed"), KINDS)
def test_known_kinds_of_mistake(scorer, text, allowed):
    assert scorer.score([text])[0].label in allowed


@pytest.mark.parametrize(
    "forms",
    [("這家店的服務太差了", "这家店的服务太差了"), ("ＧＲＥＡＴ ｓｅｒｖｉｃｅ", "great service")],
)
def test_script_and_width_change_nothing(scorer, forms):
    first, second = scorer.score(forms)
    assert (first.negative, first.positive) == (second.negative, second.positive)


def test_nothing_to_score_and_other_languages_get_no_label(scorer):
    results = scorer.score(["", "@a https://a.example", "Это очень плохо", "good"])
    assert [post.label for post in results] == [None, None, None, "positive"]
    assert results[0].negative is None
    assert scorer.score([]) == []


@pytest.mark.parametrize(
    ("name", "measure", "tf_idf"),
    [("en/semeval", "macro_recall", 64.0), ("zh/smp_usual", "macro_f1", 81.3)],
)
def test_the_models_beat_tf_idf(scorer, data, name, measure, tf_idf):
    examples = examples_in([data / f"labelled/{name}_test.jsonl.xz"], ReadOptions())
    assert getattr(evaluate(scorer.models, examples, context=False), measure) > tf_idf


@pytest.mark.parametrize(("name", "tag"), [("en/semeval", " #launch"), ("zh/smp_usual", "#新品#")])
def test_a_hashtag_does_not_lock_in_its_mood(scorer, data, name, tag):
    examples = examples_in([data / f"labelled/{name}_dev.jsonl.xz"], ReadOptions())
    random.Random(0).shuffle(examples)
    texts = {
        label: [e.post.text for e in examples if e.label == label and "#" not in e.post.text][:200]
        for label in ("positive", "negative")
    }
    flip = len(texts["positive"])
    stream = [*texts["positive"], *texts["negative"]]
    scores = scorer.score_posts([Post(t + tag, str(n)) for n, t in enumerate(stream)], no_history)

    def swing(probabilities):
        negative = probabilities.argmax(axis=1) == 0
        return negative[flip : flip + 50].mean() - negative[:flip].mean()

    assert scores.context[flip].any()
    assert swing(scores.probabilities) >= 0.9 * swing(scores.alone) > 0.4


def test_context_does_not_overrule_plain_words(scorer):
    cheers = [Post("哈哈太好笑了，好喜欢", str(n), conversation_id="0") for n in range(1, 17)]
    why = scorer.explain(Post("气死我了，真恶心", "17", conversation_id="0"), history=cheers)
    assert len(why.context["conversation"]) == 16
    assert why.label == "negative"


def test_an_explanation_names_words_scores_and_context(scorer):
    history = [Post("the worst airline", "1", author="u"), Post("hello", "2", author="v")]
    why = scorer.explain(Post("The seats were horrible today", "3", author="u"), history=history)
    assert why.label == "negative"
    assert max(why.words, key=lambda pair: pair[1])[0] == "horrible"
    assert why.context == {"conversation": [], "author": ["1"], "hashtag": []}
    assert why.with_context != why.alone


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_model_is_small_and_holds_no_handle_link_or_pickle(language):
    folder = PRETRAINED / language
    assert sum(path.stat().st_size for path in folder.rglob("*")) < 25_000_000
    known = (folder / "vocabulary.txt").read_text(encoding="utf-8").split()
    assert not [word for word in known if re.search(r"@\w|http|www|\w\.\w|\d{5}", word)]
    for path in folder.rglob("*.npz"):
        assert all(array.dtype != object for array in np.load(path, allow_pickle=False).values())


def test_a_model_of_an_unknown_format_is_refused(tmp_path):
    folder = shutil.copytree(PRETRAINED / "en", tmp_path / "model")
    (folder / "manifest.json").write_text(json.dumps({"format": 2, "layers": []}))
    with pytest.raises(MoodvaneError, match="format 2"):
        load(folder)
