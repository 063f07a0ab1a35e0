"""Texts that name two rivals, each with its own label. The labelled sets hold too few of them."""

import random
import re
from collections.abc import Sequence

import numpy as np

from ....core.post import LABELS
from ..contrasts import contrasts
from .questions import names_in
from .sets import Targeted, places, renamed

# Longer texts would make pairs unlike any post.
MOST_LETTERS = {"en": 110, "zh": 40}
JOINTS = {
    "en": (". ", ". ", ", ", "; ", " ", ", and ", " but ", ", but ", " while ", ". Meanwhile "),
    "zh": ("。", "，", "，", "；", " ", "，而", "，但是", "，可是"),
}

_CLAUSE_END = re.compile(r"[.!?,;:]|\b(?:but|and|url)\b|@ ")
_SHORTENED = re.compile(r"(?:(?<=^it)|(?<=^that)|(?<=^you)|(?<=^they))['’](s|re)\b")
_ABOUT = re.compile(r"(it|this|that|the|your|their|they|you)(?: [a-z']+){2,9}")


def clauses(unlabelled: Sequence[str]) -> list[Targeted]:
    """Short English clauses whose first word a name can replace, once with each opposite label."""
    parts = (
        _SHORTENED.sub(lambda found: " is" if found[1] == "s" else " are", part.strip().lower())
        for text in unlabelled
        for part in _CLAUSE_END.split(text)
    )
    return [
        Targeted(found[0], {found[1]: [float(name == label) for name in LABELS]})
        for found in filter(None, map(_ABOUT.fullmatch, dict.fromkeys(parts)))
        if len(places(found[0], found[1])) == 1
        for label in ("negative", "positive")
    ]


def from_templates(language: str, count: int, unlabelled: Sequence[str]) -> list[Targeted]:
    """Half of the made-up names give way to real ones, since a rival is often a known word."""
    chance = random.Random(0)
    some = chance.sample(unlabelled, min(len(unlabelled), count))
    real = [name for text in some for name in names_in(text, language)]
    made = []
    for text, labels in contrasts(language, count, seed=0):
        one = Targeted(text, {n: [float(x == labels[n]) for x in LABELS] for n in labels})
        for name in labels:
            if real and chance.random() < 0.5 and not places(one.text, new := chance.choice(real)):
                one = renamed(one, name, new)
        made.append(one)
    return made


def from_pairs(language: str, count: int, labelled: Sequence[Targeted]) -> list[Targeted]:
    """A real text that praises its target joined to one that attacks its own, under new names.

    These teach whose each clause is in far more words than any template has.
    """
    chance, sides = random.Random(0), {"negative": list[Targeted](), "positive": []}
    for one in labelled:
        if len(one.labels) == 1 and len(one.text) <= MOST_LETTERS[language]:
            (probabilities,) = one.labels.values()
            sides.get(LABELS[np.argmax(probabilities)], []).append(one)
    made = []
    for _, names in contrasts(language, count, seed=1) if all(sides.values()) else ():
        if len(names) == 2:
            pair = chance.sample([chance.choice(side) for side in sides.values()], 2)
            first, second = (
                renamed(one, next(iter(one.labels)), name)
                for one, name in zip(pair, names, strict=True)
            )
            text = first.text.rstrip(" .。") + chance.choice(JOINTS[language]) + second.text
            made.append(Targeted(text, first.labels | second.labels))
    return made
