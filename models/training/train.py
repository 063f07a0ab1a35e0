"""From labelled posts to a model folder: a new network, or one adapted from an existing model."""

import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from ...core.errors import MoodvaneError
from ...core.post import LABELS
from ..embeddings.vectors import WordVectors
from ..examples import Example, classes_of, has_scores_only
from ..manifest import Manifest
from ..model import Floats
from ..networks import Schedule
from ..regression import towards
from ..text_batch import TextBatch
from .batches import Batches
from .context import Stream, fit_context, write_idf
from .export import export, seal
from .fit import Rows, cross_entropy, fit
from .network import MAX_VOCABULARY, Network
from .sentences import Sentences
from .start import add_unseen_words, new_network, split_unknown

LEAST_EXAMPLES = 20
MOST_CLASSES = 50
# An architecture's epochs are for this many posts. Fewer need more passes, and more need fewer.
USUAL_EXAMPLES = 3000
ADAPTING = Schedule(epochs=3, batch=32, rate=4e-4, decay=0.0)


def targets_of(examples: Sequence[Example], labels: Sequence[str]) -> Floats:
    """One-hot rows, 0 for an unlabelled post, and NaN in a class that no example has."""
    given = np.array([example.label for example in examples])
    targets = (given[:, None] == np.array(labels)).astype(np.float32)
    return np.where(targets.any(axis=0), targets, np.float32("nan"))


def cut(examples: Sequence[Example]) -> tuple[list[Example], Sentences, Literal["en", "zh"]]:
    """The labelled or scored examples that have words, those words, and their main language."""
    scored = has_scores_only(examples)
    labelled = [e for e in examples if (e.score is not None if scored else e.label)]
    texts = TextBatch([example.post for example in labelled], {})
    rows = texts.spoken
    languages = Counter(texts.codes[rows].tolist())
    language: Literal["en", "zh"] = "zh" if languages["zh"] > languages["en"] else "en"
    kept = np.flatnonzero(texts.codes[rows] == language)
    if len(kept) < LEAST_EXAMPLES:
        raise MoodvaneError(
            f"training needs {LEAST_EXAMPLES} labelled posts in English or in Chinese, "
            f"and found {len(kept)}"
        )
    sentences = Sentences.of(
        towards(texts.sentences[rows[index]], labelled[index].target if scored else "")
        for index in kept
    )
    return [labelled[index] for index in kept], sentences, language


def teach(
    network: Network, examples: list[Example], sentences: Sentences, schedule: Schedule, seed: int
) -> None:
    manifest, batches = network.manifest, Batches(network, sentences)
    scores = [[example.score] for example in examples]
    wanted = torch.tensor(
        scores if manifest.regression else targets_of(examples, manifest.labels),
        dtype=torch.float32,
        device=network.words.table.weight.device,
    )
    error = torch.nn.functional.mse_loss if manifest.regression else cross_entropy

    def loss(rows: Rows) -> Tensor:
        return error(batches.outputs(rows), wanted[rows])

    fit(network, loss, np.arange(len(sentences)), batches.lengths, schedule, seed=seed)


def train(
    examples: Sequence[Example],
    arch: str,
    folder: Path,
    seed: int = 0,
    vectors: WordVectors | None = None,
    epochs: int | None = None,
) -> None:
    """A classifier, or a regression if the examples have scores and no labels."""
    regression = has_scores_only(examples)
    labels: list[str] = list(LABELS) if regression else classes_of(examples)
    if not 2 <= len(labels) <= MOST_CLASSES:
        raise MoodvaneError(
            f"training needs 2 to {MOST_CLASSES} classes, and the labels have {len(labels)}: "
            "name the right column with --map label=COLUMN"
        )
    taught, sentences, language = cut(examples)
    torch.manual_seed(seed)
    manifest = Manifest(arch=arch, language=language, labels=labels, regression=regression)
    network, sentences = new_network(manifest, sentences, vectors)
    schedule = network.architecture.schedule
    epochs = epochs or max(2, round(schedule.epochs * (USUAL_EXAMPLES / len(taught)) ** 0.4))
    teach(network, taught, sentences, replace(schedule, epochs=epochs), seed)
    if vectors:
        add_unseen_words(network, vectors)
    export(network, folder, sentences.sample())
    if network.architecture.contexts and not regression:
        write_idf(folder, sentences)
        stream = Stream([example.post for example in examples], targets_of(examples, labels))
        fit_context(folder, [stream], seed=seed)


def adapt(
    examples: Sequence[Example], base: Path, folder: Path, seed: int = 0, epochs: int | None = None
) -> None:
    """Go on training the model in `base`, gently. It keeps its classes and its context part."""
    taught, sentences, language = cut(examples)
    network = Network.restore(base, sentences.commonest(MAX_VOCABULARY, least_count=3))
    manifest = network.manifest
    if language != manifest.language:
        raise MoodvaneError(
            f"the posts are in {language} and the model is for {manifest.language}: "
            f"use --from {language}"
        )
    if has_scores_only(examples) != manifest.regression:
        raise MoodvaneError(
            f"the model in {base} learns from {'scores' if manifest.regression else 'labels'}, "
            "and these posts are marked the other way: train a new one with --arch"
        )
    if manifest.splits_unknown:
        sentences = split_unknown(sentences, network.vocabulary)
    teach(network, taught, sentences, replace(ADAPTING, epochs=epochs or ADAPTING.epochs), seed)
    export(network, folder, sentences.sample())
    for name in ("keywords.npy", "context.onnx"):
        if (base / name).exists():
            shutil.copyfile(base / name, folder / name)
    seal(folder, manifest)
