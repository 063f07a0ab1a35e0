"""Made texts that teach whose each clause is. The labelled sets hold too few such texts."""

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


def going_on(
    count: int, any_clauses: Sequence[Targeted], sure: Sequence[Targeted]
) -> list[Targeted]:
    """English texts that name a target, and then say in another clause what they think of it.

    With rivals alone, the network would learn to say the opposite of the other clause.
    """
    chance, made = random.Random(0), []
    felt = {one.text: next(iter(one.labels.values())) for one in sure}
    # Only a pronoun surely points back to the name.
    ends = [one for one in sure if one.labels.keys() <= {"it", "this", "that", "they", "you"}]
    for _, names in contrasts("en", count, seed=2) if ends else ():
        name, first, second = next(iter(names)), chance.choice(any_clauses), chance.choice(ends)
        if felt.get(first.text, label := felt[second.text]) == label:
            start = renamed(first, next(iter(first.labels)), name).text
            # The name is as often the object of its clause, or follows "my".
            before, _, after = first.text.partition(" ")[2].rpartition(" ")
            start = chance.choice([start, f"my {start}", f"{before} {name} {after}"])
            text = start + chance.choice((". ", ", ", " and ")) + second.text
            made.append(Targeted(text, {name: label}))
    return made
