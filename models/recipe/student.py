"""The local part, taught by the teachers and, where there are any, by the labels."""

from collections.abc import Set
from functools import partial
from pathlib import Path

import numpy as np
import torch

from ...core.post import LABELS
from ..device import best_device
from ..manifest import Manifest
from ..model import Model
from ..networks import ARCHITECTURES, Schedule
from ..probabilities import Floats
from ..training.batches import Batches
from ..training.context import write_idf
from ..training.export import export
from ..training.fit import Rows, cross_entropy, fit
from ..training.network import Network
from ..training.sentences import Sentences
from .corpus import sentence_of
from .descriptions import DescribedTable
from .stages import Recipe, cached
from .word_table import descriptions_of

STUDENT = Schedule(epochs=3, batch=2048, rate=3e-3, decay=0.05, muon=True)
FOLD_MODEL = Schedule(epochs=1, batch=512, rate=3e-3, decay=0.05, muon=True)
FOLD_MODEL_UNLABELLED = 200_000
LABELLED_REPEATS = 4
# As many as keep a model, with its heads and toward network, under 25 MB.
VOCABULARY = 80_000
READER_WIDTH = 512


def student(recipe: Recipe) -> Path:
    return cached(recipe.work / f"student-{recipe.extra}", partial(_distil, recipe))


def _distil(recipe: Recipe, folder: Path) -> None:
    # Counted on real posts alone, and the labelled ones twice.
    counted = Sentences.of(map(sentence_of, [*recipe.real, *recipe.labelled[0]]))
    torch.manual_seed(0)
    manifest = Manifest(arch="context-cnn", language=recipe.language, labels=list(LABELS))
    manifest.word_width = ARCHITECTURES[manifest.arch].word_width
    network = Network.for_words(manifest, counted, counted.commonest(VOCABULARY, least_count=1))
    targets = recipe.targets(recipe.lessons)
    sentences = Sentences.of(sentence_of(text) for part in recipe.lessons.values() for text in part)
    rows = _with_repeats(recipe, np.arange(len(targets)))
    instruct(_described(recipe, network), sentences, targets, rows, STUDENT, folder)


def fold_model(recipe: Recipe, name: str, unseen: Set[str]) -> Path:
    """A quickly taught student with the same words, which has never met the `unseen` texts."""

    def make(folder: Path) -> None:
        torch.manual_seed(0)
        model, labelled = Model(student(recipe)), len(recipe.labelled[0])
        network = _described(recipe, Network(model.manifest, model.vocabulary))
        others = np.random.default_rng(0).permutation(np.arange(labelled, len(recipe.real)))
        rows = np.append(np.arange(labelled), others[:FOLD_MODEL_UNLABELLED])
        rows = _with_repeats(recipe, rows[[recipe.real[row] not in unseen for row in rows]])
        targets = recipe.targets({"real": recipe.real})
        instruct(network, recipe.real_sentences, targets, rows, FOLD_MODEL, folder)
        write_idf(folder, recipe.real_sentences)

    return cached(recipe.work / f"fold-model-{name}", make)


def _with_repeats(recipe: Recipe, rows: Rows) -> Rows:
    return np.append(rows, np.intersect1d(rows, recipe.three_way).repeat(LABELLED_REPEATS - 1))


def _described(recipe: Recipe, network: Network) -> Network:
    descriptions = descriptions_of(recipe, network.vocabulary)
    table = DescribedTable(descriptions, network.manifest.word_width, READER_WIDTH)
    network.words.register_module("table", table)
    return network


def instruct(
    network: Network,
    sentences: Sentences,
    targets: Floats,
    rows: Rows,
    schedule: Schedule,
    folder: Path,
) -> None:
    """Train a student on these rows, and export it."""
    batches = Batches(network, sentences)
    wanted = torch.from_numpy(targets).to(best_device())

    def loss(batch: Rows) -> torch.Tensor:
        with torch.autocast(wanted.device.type, torch.bfloat16):
            return cross_entropy(batches.outputs(batch), wanted[batch])

    checkpoint = folder.with_suffix(".checkpoint")
    fit(network, loss, rows, batches.lengths, schedule, checkpoint)
    if isinstance(table := network.words.get_submodule("table"), DescribedTable):
        network.words.table = table.folded()
    export(network, folder, sentences.sample(2000))
