import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from moodvane.core.post import LABELS, Post
from moodvane.models.evaluation import measure
from moodvane.models.examples import Example, split, tidy


@given(st.integers(0, 1000))
def test_figures_agree_with_scikit_learn_and_unscored_is_wrong(seed):
    random = np.random.default_rng(seed)
    truth = np.arange(60) % 3
    probabilities = random.dirichlet([1, 1, 1], 60)
    given = probabilities.argmax(axis=1)
    probabilities[:5], given[:5] = np.nan, -1
    figures = measure(truth, probabilities, LABELS)
    macro = {"labels": [0, 1, 2], "average": "macro"}
    assert figures.unscored == 5
    assert figures.macro_f1 == pytest.approx(
        100 * metrics.f1_score(truth, given, **macro), abs=0.01
    )
    assert figures.macro_recall == pytest.approx(
        100 * metrics.recall_score(truth, given, **macro), abs=0.01
    )


def test_calibration_error_is_the_gap_between_confidence_and_accuracy():
    figures = measure(np.array([0, 0, 0, 1]), np.array([[0.95, 0.05]] * 4), LABELS[::2])
    assert figures.calibration_error == pytest.approx(0.2)
    assert figures.negative_share_error == 25


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["POS ", "负面", "Neutral", ""], ["positive", "negative", "neutral", ""]),
        (["0", "1"], ["negative", "positive"]),
        (["0", "1", "-1"], ["neutral", "positive", "negative"]),
        (["0", "4"], ["negative", "positive"]),
        (["0", "1", "2"], ["0", "1", "2"]),
    ],
)
def test_label_spellings(labels, expected):
    assert [e.label for e in tidy([Example(Post("a"), label) for label in labels])] == expected


def test_no_author_is_on_both_sides_of_a_split():
    examples = [Example(Post(str(n), author=str(n % 100))) for n in range(1000)]
    rest, held_out = ({e.post.author for e in part} for part in split(examples, 0.2))
    assert not rest & held_out
    assert 10 < len(held_out) < 30


@pytest.mark.parametrize("seed", range(5))
def test_no_thread_author_or_text_is_on_both_sides_of_a_split(seed):
    pick = random.Random(seed).randrange

    def post(n):
        text = f"{pick(3000)} {('Hello', 'HELLO')[pick(2)]} http://a.example/{n}"
        thread = str(pick(300)) if pick(2) else ""
        return Post(text, f"p{n}", author=str(pick(1500)), conversation_id=thread)

    rest, held_out = split([Example(post(n)) for n in range(1000)], 0.3)
    assert len(held_out) > 80
    for of in (lambda p: p.conversation_id, lambda p: p.author, lambda p: p.text.split()[0]):
        assert {of(e.post) for e in rest} & {of(e.post) for e in held_out} <= {""}
