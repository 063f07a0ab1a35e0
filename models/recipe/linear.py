"""A linear model on n-grams, as a second opinion beside a network's."""

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from ..probabilities import Floats
from ..tokenize import words


def linear_scores(labelled: list[str], targets: Floats, texts: list[str], language: str) -> Floats:
    """Each text's score in each class of `targets`, from pairs of words or Chinese characters."""
    terms = TfidfVectorizer(
        tokenizer=words if language == "en" else list,
        token_pattern=None,
        ngram_range=(1, 2),
        min_df=2,
        sublinear_tf=True,
    )
    # A text with several classes is an example of each.
    rows, classes = targets.nonzero()
    model = LinearSVC(C=0.3, class_weight="balanced", random_state=0)
    model.fit(terms.fit_transform(labelled)[rows], classes, targets[rows, classes] ** 0.5)
    scores = np.full((len(texts), targets.shape[1]), -np.inf, np.float32)
    scores[:, model.classes_] = model.decision_function(terms.transform(texts))
    return scores
