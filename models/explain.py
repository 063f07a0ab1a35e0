"""Why a post got its label: the words that drove it, and the posts that were its context."""

from collections.abc import Mapping

import numpy as np
from msgspec import Struct

from ..core.history import KINDS
from ..core.post import LABELS, Label, Post
from ..core.scored import UNSCORED
from .model import Model
from .probabilities import Floats
from .scores import Scores
from .text_batch import TextBatch


class Explanation(Struct):
    label: Label | None
    # In the text's order. A weight is the log-odds of the label that the post loses without it.
    words: list[tuple[str, float]]
    with_context: dict[str, float] | None
    alone: dict[str, float] | None
    # The ids of the earlier posts in each context: the parent and root first, then the latest.
    context: dict[str, list[str]]


def explain_row(
    models: Mapping[str, Model],
    post: Post,
    scores: Scores,
    row: int,
    ids: Mapping[bytes, str],
    label: Label | None = None,
) -> Explanation:
    """Explain one post of a scored batch. `ids` names the earlier posts by their keys."""
    if scores.labels[row] == UNSCORED:
        return Explanation(None, [], None, None, {kind: [] for kind in KINDS})
    label = label or LABELS[scores.labels[row]]
    texts = TextBatch([post], {})
    text = texts.spoken[0]
    model = models.get(texts.languages[text])
    keys = scores.context[row].view("V8").tolist()
    return Explanation(
        label,
        _word_weights(model, texts.sentences[text], label) if model else [],
        _named(scores.probabilities[row]),
        _named(scores.alone[row]),
        {
            kind: list(dict.fromkeys(ids[key] for key in keys[columns] if key in ids))
            for kind, columns in KINDS.items()
        },
    )


def _named(probabilities: Floats) -> dict[str, float]:
    return {name: round(float(p), 4) for name, p in zip(LABELS, probabilities, strict=True)}


def _word_weights(model: Model, sentence: list[str], label: Label) -> list[tuple[str, float]]:
    # All of a word's repeats leave together, or each would seem to matter little.
    distinct = list(dict.fromkeys(sentence))
    without = [[word for word in sentence if word != gone] or ["."] for gone in distinct]
    chance = model.sentiment(model.forward([sentence, *without]).logits)[:, LABELS.index(label)]
    chance = chance.clip(1e-6, 1 - 1e-6)
    odds = np.log(chance / (1 - chance))
    weights = dict(zip(distinct, (odds[0] - odds[1:]).tolist(), strict=True))
    return [(word, round(weights[word], 3)) for word in sentence]
