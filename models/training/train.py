"""From labelled posts to the folder of a new model."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from ...core.errors import MoodvaneError
from ...core.post import LABELS
from ..device import best_device
from ..embeddings.vectors import WordVectors
from ..examples import Example, classes_of, has_scores_only
from ..manifest import Manifest
from ..networks import Schedule
from ..probabilities import Floats
from ..regression import towards
from ..text_batch import TextBatch
from .batches import Batches
from .context import Stream, fit_context, write_idf
from .export import export
from .fit import Rows, cross_entropy, fit
from .network import Network
from .sentences import Sentences
from .start import add_unseen_words, new_network

LEAST_EXAMPLES = 20
MOST_CLASSES = 50
# An architecture's epochs are for this many posts. Fewer need more passes, and more need fewer.
USUAL_EXAMPLES = 3000

Language = Literal["en", "zh"]


def targets_of(examples: Sequence[Example], labels: Sequence[str]) -> Floats:
    """One-hot rows, 0 for an unlabelled post, and NaN in a class that no example has."""
    given = np.array([example.label for example in examples])
    targets = (given[:, None] == np.array(labels)).astype(np.float32)
    return np.where(targets.any(axis=0), targets, np.float32("nan"))


def wanted_of(examples: Sequence[Example], manifest: Manifest) -> Floats:
    """What a network should give for these examples: their scores, or their labels."""
    if manifest.regression:
        return np.array([[example.score] for example in examples], np.float32)
    return targets_of(examples, manifest.labels)


def cut(
    examples: Sequence[Example], language: Language | None = None
) -> tuple[list[int], Sentences, Language]:
    """The rows of the labelled or scored examples in one language, their words, and the language.

    Unless it is given, the language is the one that most are in, and there must be enough of them.
    """
    scored = has_scores_only(examples)
    marked = [row for row, e in enumerate(examples) if (e.score is not None if scored else e.label)]
    texts = TextBatch([examples[row].post for row in marked], {})
    codes = texts.codes[texts.spoken].tolist()
    if language is None:
        language = "zh" if codes.count("zh") > codes.count("en") else "en"
        if codes.count(language) < LEAST_EXAMPLES:
            raise MoodvaneError(
                f"training needs {LEAST_EXAMPLES} labelled posts in English or in Chinese, "
                f"and found {codes.count(language)}"
            )
    kept = {
        row: towards(texts.sentences[text], examples[row].target if scored else "")
        for row, text, code in zip(marked, texts.spoken.tolist(), codes, strict=True)
        if code == language
    }
    return list(kept), Sentences.of(kept.values()), language


def teach(
    network: Network, sentences: Sentences, wanted: Floats, schedule: Schedule, seed: int
) -> None:
    batches, targets = Batches(network, sentences), torch.from_numpy(wanted).to(best_device())
    error = torch.nn.functional.mse_loss if network.manifest.regression else cross_entropy

    def loss(rows: Rows) -> Tensor:
        return error(batches.outputs(rows), targets[rows])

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
    rows, sentences, language = cut(examples)
    torch.manual_seed(seed)
    manifest = Manifest(arch=arch, language=language, labels=labels, regression=regression)
    network, sentences = new_network(manifest, sentences, vectors)
    schedule = network.architecture.schedule
    epochs = epochs or max(2, round(schedule.epochs * (USUAL_EXAMPLES / len(rows)) ** 0.4))
    wanted = wanted_of([examples[row] for row in rows], manifest)
    teach(network, sentences, wanted, replace(schedule, epochs=epochs), seed)
    if vectors:
        add_unseen_words(network, vectors)
    export(network, folder, sentences.sample())
    if network.architecture.contexts and not regression:
        write_idf(folder, sentences)
        stream = Stream([example.post for example in examples], targets_of(examples, labels))
        fit_context(folder, [stream], seed=seed)
