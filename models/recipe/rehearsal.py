"""A last gentle pass over the template phrases, with their own labels.

The teacher is itself fooled by some of them, such as polite complaints. Real posts are mixed in, so
that the student forgets nothing. It is quick on a CPU: after editing a template, delete the work
folder's `rehearsed-*` and run the recipe again.
"""

from pathlib import Path

import numpy as np

from ...core.post import LABELS
from ..networks import Schedule
from ..training.network import Network
from ..training.sentences import Sentences
from .corpus import sentence_of
from .phrases import phrases
from .stages import Recipe, instruct

REHEARSAL = Schedule(epochs=1, batch=256, rate=4e-4, decay=0.0)
# For each labelled post: so many unlabelled posts, and so many phrases.
UNLABELLED, PHRASES = 1.0, 0.2


def rehearse(recipe: Recipe, folder: Path) -> None:
    labelled = recipe.three_way
    others = np.random.default_rng(0).choice(len(recipe.real), int(UNLABELLED * len(labelled)))
    real = np.append(labelled, others)
    written = phrases(recipe.language, int(PHRASES * len(labelled)), seed=2)
    texts = [*(recipe.real[row] for row in real), *(text for text, _ in written)]
    given = np.eye(len(LABELS), dtype=np.float32)[[LABELS.index(label) for _, label in written]]
    targets = np.concatenate([recipe.targets({"real": recipe.real})[real], given])
    sentences = Sentences.of(map(sentence_of, texts))
    network = Network.restore(recipe.student())
    instruct(network, sentences, targets, np.arange(len(texts)), REHEARSAL, folder)
