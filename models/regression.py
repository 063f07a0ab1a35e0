"""Scores in [-1, 1]: how a network is told their target, and how they become three classes."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from .tokenize import words

# A score is neutral within this distance of 0.
CUT_OFF = 0.1
# How quickly the probabilities turn as a score passes a cut-off.
STEEPNESS = 10
# No text is ever cut into this word.
TARGET = "<target>"


def class_logits(scores: NDArray[np.float32]) -> NDArray[np.float32]:
    """Logits in the order of LABELS, whose largest changes exactly at the cut-offs."""
    logits = np.stack([-scores - CUT_OFF, np.zeros_like(scores), scores - CUT_OFF], axis=1)
    return STEEPNESS * logits


def towards(sentence: Sequence[str], target: str) -> list[str]:
    """The sentence with one mark for each run of the target's words that holds its first."""
    if not target:
        return list(sentence)
    name = [word for word in words(target) if word != "the"]
    first = next((word for word in name if word.isalnum()), "")
    marked: list[str] = []
    for _, group in groupby(sentence, lambda word: word.removesuffix("'s") in name):
        run = list(group)
        marked += [TARGET] if first in (word.removesuffix("'s") for word in run) else run
    return marked
