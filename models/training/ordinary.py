"""Ordinary posts, on which a model's view is held in place while it is adapted.

Corrections are a sample of mistakes only. Trained on those alone, a model learns to say the
opposite of what it thinks. So the posts that it had right, which such a file leaves out, are put
back: real ones if any unlabelled posts are given, or else variations of the corrections.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from ...core.post import LABELS, Post
from ...core.scored import labels_of
from ..evaluation import served_probabilities
from ..examples import Example, is_marked
from ..model import Model
from ..tokenize import words
from .disturb import disturbed, pieces, put_together

# In a fair sample, a model has up to this many posts right for each that it has wrong.
RIGHT_FOR_EACH_WRONG = 5
# A word is jargon if it is rarer than this many others, and is in this many labelled posts, of
# which this share have one label.
COMMON_WORDS, JARGON_POSTS, JARGON_AGREEMENT = 5000, 3, 0.9


def missing_posts(model: Model, examples: Sequence[Example], times: int = 1) -> list[Example]:
    """As many ordinary posts as make the examples a fair sample, each with the model's label."""
    labelled = [example for example in examples if example.label]
    if not labelled or model.manifest.labels != list(LABELS):
        return []
    given = zip(labelled, _labels(model, labelled), strict=True)
    right = Counter(example.label == label for example, label in given if label)
    # The slack is for chance, so that a small fair sample is left as it is.
    if right[False] <= right[True]:
        return []
    count = times * (RIGHT_FOR_EACH_WRONG * right[False] - right[True])
    ordinary = ordinary_posts(model, examples, count)
    labels = zip(ordinary, _labels(model, ordinary), strict=True)
    return [example._replace(label=label) for example, label in labels if label]


def ordinary_posts(model: Model, examples: Sequence[Example], count: int) -> list[Example]:
    """Unlabelled posts like the examples, without the jargon that the examples are to teach."""
    chance, language, jargon = random.Random(0), model.manifest.language, _jargon(model, examples)
    marked = list(filter(is_marked, examples))
    real = [
        one for one in examples if not is_marked(one) and jargon.isdisjoint(words(one.post.text))
    ]
    found = chance.sample(real, min(count, len(real)))
    cut = [
        [piece for piece in pieces(one.post.text, language) if jargon.isdisjoint(words(piece))]
        for one in marked
    ]
    usable = [row for row, text in enumerate(cut) if text]
    common = model.vocabulary.known[:COMMON_WORDS]
    for row in chance.choices(usable, k=count - len(found)) if usable else ():
        made = cut[row]
        # Twice, or it would still be the mistake that it was made from.
        for _ in range(2):
            made = disturbed(made, cut[chance.choice(usable)], [common], chance) or made
        post = Post(put_together(made, language), lang=language)
        found.append(Example(post, target=marked[row].target))
    return found


def _labels(model: Model, examples: Sequence[Example]) -> list[str]:
    probabilities = served_probabilities({model.manifest.language: model}, examples)
    return np.array([*LABELS, ""])[labels_of(probabilities)].tolist()  # type: ignore[no-any-return]


def _jargon(model: Model, examples: Sequence[Example]) -> set[str]:
    labels: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for example in examples:
        for word in set(words(example.post.text) if example.label else ()):
            labels[word][example.label] += 1
    named = {word for example in examples for word in words(example.target)}
    return {
        word
        for word, counts in labels.items()
        if counts.total() >= JARGON_POSTS
        and max(counts.values()) >= JARGON_AGREEMENT * counts.total()
    } - {*model.vocabulary.known[:COMMON_WORDS], *named}
