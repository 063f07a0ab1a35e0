"""Texts with a label toward each of their targets."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import msgspec

from ....core.post import LABELS
from ..datasets import read_set

_LETTER = "[A-Za-z0-9]"
_ADDRESSED = re.compile(r"(@\w+)[^@]*")


@dataclass(frozen=True)
class TargetSet:
    name: str
    # How many of its texts the teacher reads. More than it has means that some come again.
    teacher_texts: int
    # How many of its texts the teacher then labels, and how many that are joined from two.
    asked_again: int = 0
    joined: int = 0
    # How often the student reads its texts in a pass. Noisy labels would be learnt by heart.
    repeats: int = 1
    # 0 keeps the set's class balance, 1 makes its classes count equally.
    balance: float = 0.0
    # It has few targets, so the teacher would learn their reputations unless they swap places.
    swaps_names: bool = False
    has_dev: bool = True


SETS = {
    "en": (
        TargetSet("toward_tweets", 12_000, swaps_names=True),
        TargetSet("toward_news", 14_000, asked_again=8000, joined=22_000),
        TargetSet("toward_finance", 14_000, asked_again=2000, joined=5000, repeats=2),
        TargetSet("toward_reviews", 10_000, asked_again=1000, joined=6000, repeats=3),
        TargetSet("airline", 2000, balance=0.5, has_dev=False),
    ),
    "zh": (
        TargetSet("toward_weibo", 9000, asked_again=7000),
        TargetSet("toward_reviews", 8000, joined=4000, balance=0.5),
    ),
}


class Targeted(msgspec.Struct):
    """A text, and for each target the probabilities of LABELS times the example's weight."""

    text: str
    labels: dict[str, list[float]]


def places(text: str, target: str) -> list[tuple[int, int]]:
    """Where a text, as it was written, names a target as a whole word in any letter case."""
    if not target.strip():
        return []
    before = f"(?<!{_LETTER})" if re.match(_LETTER, target[0]) else ""
    after = f"(?!{_LETTER})" if re.match(_LETTER, target[-1]) else ""
    return [found.span() for found in re.finditer(f"{before}(?i:{re.escape(target)}){after}", text)]


def renamed(one: Targeted, old: str, new: str) -> Targeted:
    """The text with another name for one of its targets."""
    text = one.text
    for start, end in reversed(places(text, old)):
        text = text[:start] + new + text[end:]
    return Targeted(text, {new if name == old else name: one.labels[name] for name in one.labels})


def read_targeted(folder: Path, source: TargetSet, part: str) -> list[Targeted]:
    """The texts that name their target. With none given, it is the one account addressed."""
    rows = read_set(folder, source.name, part)
    for row in rows:
        if not row.target and (addressed := _ADDRESSED.fullmatch(row.text)):
            row.target = addressed[1]
    rows = [row for row in rows if row.label and places(row.text, row.target)]
    counts = Counter(row.label for row in rows)
    total = sum(count ** (1 - source.balance) for count in counts.values())
    texts: dict[str, Targeted] = {}
    for row in rows:
        weight = counts[row.label] ** -source.balance * len(rows) / total
        labels = texts.setdefault(row.text, Targeted(row.text, {})).labels
        labels[row.target] = [weight * (label == row.label) for label in LABELS]
    return list(texts.values())
