import numpy as np
import pytest

from moodvane.models.evaluation import measure_scores
from moodvane.models.regression import class_logits, towards
from moodvane.models.tokenize import words


@pytest.mark.parametrize(
    ("text", "target", "marked"),
    [
        ("Acme Mills's boss quits Borel", "Acme Mills plc", "<target> boss quits borel"),
        ("Cost of the Bank of Ember", "The Bank of Ember", "cost of the <target>"),
        ("$ACM up $3", "$ACM", "<target> up $ 3"),
        ("苹果比香蕉好", "苹果", "<target> 比 香蕉 好"),
        ("Profits fall", "Acme", "profits fall"),
        ("Profits fall", "", "profits fall"),
    ],
)
def test_the_target_is_marked_where_it_is_named(text, target, marked):
    assert towards(words(text), target) == marked.split()


def test_scores_become_classes_at_the_cut_offs():
    scores = np.array([-1, -0.101, -0.099, 0, 0.099, 0.101, 1], np.float32)
    assert class_logits(scores).argmax(axis=1).tolist() == [0, 0, 1, 1, 1, 2, 2]


def test_an_unscored_post_counts_as_zero():
    figures = measure_scores(np.array([0.6, -0.8]), np.array([0.3, np.nan]))
    assert (figures.unscored, figures.cosine, figures.mean_error) == (1, 0.6, 0.55)
