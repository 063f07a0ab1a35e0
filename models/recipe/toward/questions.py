"""More texts and targets for the teacher to label."""

import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...training.disturb import pieces, put_together
from ..variations import Concordance
from .sets import SETS, Targeted, places, read_targeted

# The most targets of one text.
TARGETS = 3
UNLABELLED_TEXTS = {"en": 5000, "zh": 12_000}
# Long texts cost the teacher more, and teach no more.
MOST_LETTERS = {"en": 200, "zh": 70}

_NAME = re.compile(r"[@#]\w+|(?<=[^.!?:] )[A-Z][A-Za-z]+(?: [A-Z][a-z]+){0,2}\b(?!'[^s])")
_THING = re.compile(r"(?<=\bthe )[a-z]{4,}\b(?= (?:is|was|are|were|has|had|and|but|of)\b|[,.!])")


def names_in(text: str, language: str) -> list[str]:
    """What a topic might be: names, handles and hashtags, or in Chinese, nouns."""
    if language == "en":
        return _NAME.findall(text) + _THING.findall(text)
    import rjieba

    return [word for word, tag in rjieba.tag(text) if tag.startswith("n") and len(word) > 1]


def teacher_questions(folder: Path, language: str, unlabelled: Sequence[str]) -> list[Targeted]:
    """Labelled texts with further targets, such texts joined at a word, and unlabelled posts."""
    chance = random.Random(0)
    asked: list[Targeted] = []

    def ask(text: str, known: Sequence[str]) -> None:
        others = names_in(text, language)
        targets = dict.fromkeys([*known, *chance.sample(others, len(others))])
        if named := [target for target in targets if places(text, target)]:
            asked.append(Targeted(text, {target: [] for target in named[:TARGETS]}))

    for source in SETS[language]:
        texts = read_targeted(folder, source, "train")
        for one in chance.sample(texts, min(len(texts), source.asked_again)):
            ask(one.text, list(one.labels)[:1])
        for text, targets in _joined(texts, language, source.joined, chance):
            ask(text, targets)
    enough = len(asked) + UNLABELLED_TEXTS[language]
    for text in chance.sample(unlabelled, len(unlabelled)):
        if len(text) <= MOST_LETTERS[language] and len(asked) < enough:
            # The corpus keeps a bare @ for each handle.
            ask(re.sub("@ +", lambda _: f"@user{chance.randrange(100)} ", text), [])
    return asked


def _joined(
    texts: Sequence[Targeted], language: str, count: int, chance: random.Random
) -> Iterator[tuple[str, list[str]]]:
    """Texts joined to others at a word that they share, with the targets of both."""
    if not count:
        return
    targets = {tuple(pieces(one.text, language)): list(one.labels) for one in texts}
    index = Concordance(map(list, targets))
    for first in chance.choices(index.sentences, k=count):
        seam = chance.randrange(len(first))
        second, at = index.find(first[seam], chance)
        text = put_together(first[:seam] + second[at:], language)
        yield text, targets[(*first,)] + targets[(*second,)]
