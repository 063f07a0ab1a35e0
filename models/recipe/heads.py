"""Trains the emotion and genre heads, on a local network that stays as it is."""

import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import torch
from torch import Tensor, nn

from ...core.post import EMOTIONS, GENRES
from ..heads import EMOTION, GENRE, OUTPUTS
from ..model import Model
from ..networks import Schedule
from ..networks.heads import WORD_WIDTH, HeadLayers
from ..probabilities import Floats, softmax
from ..training.batches import padded, word_vectors
from ..training.disturb import disturbed, pieces, put_together
from ..training.export import expose_features, write_graph
from ..training.fit import Rows, cross_entropy, fit
from ..training.sentences import Sentences
from ..vocabulary import write_table
from .corpus import sentence_of
from .datasets import gist, held_out, read_set, spoken
from .genres import genre_labels, genre_phrases
from .linear import linear_scores
from .stages import Recipe, cached
from .word_table import described_table

ONLY_ROUND = Schedule(epochs=4, batch=256, rate=3e-3, decay=0.05, muon=True)
FIRST_ROUND = Schedule(epochs=3, batch=256, rate=5e-3, decay=0.05, muon=True)
SECOND_ROUND = Schedule(epochs=3, batch=384, rate=5e-3, decay=0.05, muon=True)
# So many unlabelled posts, and as many variations, are labelled between the rounds. English has
# no second round: it made the dev tweets' emotions worse.
MORE_TEXTS = {"en": 0, "zh": 80_000}
# The linear model's scores are on a smaller scale than logits, and the sum of both is too sure.
LINEAR_WEIGHT, TEMPERATURE = 3, 1.8
# Each set, and how much one of its posts counts.
EMOTION_SETS = {
    "en": {"emotion_tweets": 3.0, "emotion_reddit": 1.0},
    "zh": {"emotion_usual": 1.0, "emotion_virus": 1.5},
}
GENRE_PHRASES = 12_000
# 0 keeps a set's class balance, 1 makes its classes count equally.
BALANCE = 0.5
# The heads' outputs, in order. "" is no emotion.
_CLASSES = (*EMOTIONS, "", *GENRES)
# Links and brackets give most genres away, so a third of the texts go without them.
_CUES = re.compile(r"\burl\b|[【】]")


class _Set(NamedTuple):
    texts: list[str]
    # Each text's classes: one genre, or any number of emotions.
    classes: list[Sequence[str]]
    weight: float


def add_heads(recipe: Recipe, folder: Path) -> None:
    """Train the heads of the model in `folder`, in one round or two.

    The first round's heads and a linear model make different mistakes, so together they label
    more texts with emotions better than either. The second round learns from those labels too.
    """
    expose_features(folder)
    emotions = list(_emotion_sets(recipe))
    sets = [*emotions, *_genre_sets(recipe)]
    texts = [text for one in sets for text in one.texts]
    wanted = np.concatenate(list(map(_targets, sets)))
    if not MORE_TEXTS[recipe.language]:
        _fit(recipe, folder, texts, wanted, ONLY_ROUND)
        return

    felt = [text for one in emotions for text in one.texts]
    _fit(recipe, folder, felt, wanted[: len(felt)], FIRST_ROUND)
    more = _more_texts(recipe, felt)
    first = Model(folder).forward(list(map(sentence_of, more))).heads[:, EMOTION]
    linear = linear_scores(felt, wanted[: len(felt), EMOTION], more, recipe.language)
    guessed = np.zeros((len(more), OUTPUTS), np.float32)
    guessed[:, EMOTION] = softmax((first + LINEAR_WEIGHT * linear) / TEMPERATURE)
    _fit(recipe, folder, texts + more, np.vstack([wanted, guessed]), SECOND_ROUND)


def _fit(recipe: Recipe, folder: Path, texts: list[str], targets: Floats, how: Schedule) -> None:
    model, cut = Model(folder), list(map(sentence_of, texts))
    features, sentences = torch.from_numpy(model.features(cut)), Sentences.of(cut)
    ids = torch.from_numpy(model.vocabulary.ids(sentences.types)[sentences.tokens])
    wanted = torch.from_numpy(targets)
    torch.manual_seed(0)
    table, layers = described_table(recipe, model, WORD_WIDTH), HeadLayers(features.shape[1])

    def loss(rows: Rows) -> Tensor:
        places, mask = map(torch.from_numpy, padded(sentences.starts, rows))
        with torch.autocast("cpu", torch.bfloat16):
            vectors = word_vectors(table, ids[places], forget=0.1, dropout=0.15)
            logits = layers(features[rows], vectors, mask)
        emotion, genre = (cross_entropy(logits[:, x], wanted[rows, x]) for x in (EMOTION, GENRE))
        return emotion + genre

    fit(nn.ModuleList([table, layers]), loss, np.arange(len(cut)), np.diff(sentences.starts), how)
    write_table(folder / "heads.npz", table.folded().weight.detach().numpy())
    example = {"features": features[:2], "vectors": torch.zeros(2, 9, WORD_WIDTH)}
    write_graph(layers, example, folder / "heads.onnx", ragged=["vectors"])


def _more_texts(recipe: Recipe, labelled: list[str]) -> list[str]:
    """Unlabelled posts, and variations of the labelled ones."""
    chance, language, unlabelled = random.Random(0), recipe.language, recipe.corpus.unlabelled
    real = chance.sample(unlabelled, min(len(unlabelled), MORE_TEXTS[language]))
    cut = [words for text in labelled if (words := pieces(text, language))]
    strangers = [[word for text in real for word in pieces(text, language)]]
    varied = (
        disturbed(chance.choice(cut), chance.choice(cut), strangers, chance)
        for _ in range(MORE_TEXTS[language])
    )
    return [*real, *(put_together(words, language) for words in varied)]


def _emotion_sets(recipe: Recipe) -> Iterator[_Set]:
    for name, weight in EMOTION_SETS[recipe.language].items():
        rows = read_set(recipe.data.labelled, name, "train")
        yield _Set([spoken(r.text) for r in rows], [r.emotions or [""] for r in rows], weight)


def _genre_sets(recipe: Recipe) -> Iterator[_Set]:
    language, folder = recipe.language, recipe.data.labelled

    def label(path: Path) -> None:
        path.write_bytes(msgspec.json.encode(genre_labels(recipe.data, language)))

    genres = msgspec.json.decode(cached(recipe.work / "genres.json", label).read_bytes())
    real = {text: genre for text, genre in genres.items() if gist(text) not in held_out(folder)}
    for labels, weight in ((real, 1.0), (dict(genre_phrases(language, GENRE_PHRASES, 0)), 0.5)):
        texts = [_CUES.sub(" ", text) if row % 3 == 0 else text for row, text in enumerate(labels)]
        yield _Set(texts, [[genre] for genre in labels.values()], weight)


def _targets(source: _Set) -> Floats:
    """A text's weight is shared among its classes, and is larger in the rarer ones."""
    given = np.array([[name in row for name in _CLASSES] for row in source.classes], np.float32)
    given /= given.sum(axis=1, keepdims=True)
    given *= given.sum(axis=0).clip(min=1) ** -BALANCE
    return given * (source.weight * len(given) / given.sum())  # type: ignore[no-any-return]
