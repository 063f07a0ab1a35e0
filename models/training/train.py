"""From labelled posts to a model folder: a new network, or one adapted from an existing model."""

import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
import torch

from ...core.errors import MoodvaneError
from ..examples import Example, classes_of
from ..model import Floats
from ..networks import Schedule
from ..texts import Texts
from .batches import Batches
from .context import Stream, fit_context, write_idf
from .export import export, seal
from .fit import cross_entropy, fit
from .network import MAX_VOCABULARY, Network
from .sentences import Sentences

LEAST_EXAMPLES = 20
MOST_CLASSES = 50
ADAPTING = Schedule(epochs=3, batch=32, rate=4e-4, decay=0.0)


def targets_of(examples: Sequence[Example], labels: Sequence[str]) -> Floats:
    """One-hot rows, 0 for an unlabelled post, and NaN in a class that no example has."""
    given = np.array([example.label for example in examples])
    targets = (given[:, None] == np.array(labels)).astype(np.float32)
    return np.where(targets.any(axis=0), targets, np.float32("nan"))


def cut(examples: Sequence[Example]) -> tuple[list[Example], Sentences, Literal["en", "zh"]]:
    """The labelled examples that have words, those words, and their main language."""
    labelled = [example for example in examples if example.label]
    texts = Texts([example.post for example in labelled], {})
    rows = texts.spoken
    languages = Counter(texts.codes[rows].tolist())
    language: Literal["en", "zh"] = "zh" if languages["zh"] > languages["en"] else "en"
    kept = np.flatnonzero(texts.codes[rows] == language)
    if len(kept) < LEAST_EXAMPLES:
        raise MoodvaneError(
            f"training needs {LEAST_EXAMPLES} labelled posts in English or in Chinese, "
            f"and found {len(kept)}"
        )
    sentences = Sentences.of(texts.sentences[row] for row in rows[kept])
    return [labelled[index] for index in kept], sentences, language


def teach(
    network: Network, sentences: Sentences, targets: Floats, schedule: Schedule, seed: int = 0
) -> None:
    batches = Batches(network, sentences)
    wanted = torch.from_numpy(targets).to(network.words.table.weight.device)
    rows = np.arange(len(sentences))
    fit(
        network,
        lambda batch: cross_entropy(batches.outputs(batch), wanted[batch]),
        rows,
        batches.lengths,
        schedule,
        seed=seed,
    )


def train(examples: Sequence[Example], arch: str, folder: Path, seed: int = 0) -> None:
    labels = classes_of(examples)
    if not 2 <= len(labels) <= MOST_CLASSES:
        raise MoodvaneError(
            f"training needs 2 to {MOST_CLASSES} classes, and the labels have {len(labels)}: "
            "name the right column with --map label=COLUMN"
        )
    taught, sentences, language = cut(examples)
    torch.manual_seed(seed)
    network = Network.new(arch, language, labels, sentences)
    teach(network, sentences, targets_of(taught, labels), network.architecture.schedule, seed)
    export(network, folder, sentences.sample())
    if network.architecture.contexts:
        write_idf(folder, sentences)
        stream = Stream([example.post for example in examples], targets_of(examples, labels))
        fit_context(folder, [stream], seed=seed)


def adapt(examples: Sequence[Example], base: Path, folder: Path, seed: int = 0) -> None:
    """Go on training the model in `base`, gently. It keeps its classes and its context part."""
    taught, sentences, language = cut(examples)
    network = Network.restore(base, sentences.commonest(MAX_VOCABULARY, least_count=3))
    manifest = network.manifest
    if language != manifest.language:
        raise MoodvaneError(
            f"the posts are in {language} and the model is for {manifest.language}: "
            f"use --from {language}"
        )
    teach(network, sentences, targets_of(taught, manifest.labels), ADAPTING, seed)
    export(network, folder, sentences.sample())
    for name in ("keywords.npy", "context.onnx"):
        if (base / name).exists():
            shutil.copyfile(base / name, folder / name)
    seal(folder, manifest)
