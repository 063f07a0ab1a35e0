"""A last gentle pass over the template phrases, with their own labels.

The teacher is itself fooled by some of them, such as polite complaints. Real posts are mixed in
with the student's own scores, so that nothing else moves. It is quick on a CPU: after editing a
template, delete the work folder's `fine-tuned-*` and run the recipe again.
"""

from pathlib import Path

import numpy as np

from ...core.post import LABELS
from ..model import Model
from ..networks import Schedule
from ..probabilities import softmax
from ..training.network import Network
from ..training.sentences import Sentences
from .corpus import sentence_of
from .phrases import phrases
from .stages import Recipe
from .student import instruct, student

TEMPLATE_FINE_TUNING = Schedule(epochs=1, batch=256, rate=4e-4, decay=0.0)
# For each labelled post: so many labelled posts, so many of any kind, and so many phrases.
LABELLED, OTHERS, PHRASES = 0.5, 0.5, 0.2


def fine_tune_on_templates(recipe: Recipe, folder: Path) -> None:
    start, count, random = student(recipe), len(recipe.three_way), np.random.default_rng(0)
    rows = np.append(
        random.permutation(recipe.three_way)[: int(LABELLED * count)],
        random.choice(len(recipe.real), int(OTHERS * count)),
    )
    real = [sentence_of(recipe.real[row]) for row in rows]
    written = phrases(recipe.language, int(PHRASES * count), seed=2)
    given = np.eye(len(LABELS), dtype=np.float32)[[LABELS.index(label) for _, label in written]]
    targets = np.concatenate([softmax(Model(start).forward(real).logits), given])
    sentences = Sentences.of([*real, *(sentence_of(text) for text, _ in written)])
    instruct(
        Network.restore(start),
        sentences,
        targets,
        np.arange(len(targets)),
        TEMPLATE_FINE_TUNING,
        folder,
    )
