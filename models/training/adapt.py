"""Adapts a model to a user's labels, while holding its view of other posts in place."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from ...core.errors import MoodvaneError
from ...core.post import LABELS
from .. import open_model
from ..examples import Example, check_classes, has_scores_only, is_marked
from ..model import Model
from ..networks import Schedule
from ..probabilities import Floats, softmax
from ..targets import MARK
from ..toward import TowardModel, toward_probabilities
from ..vocabulary import read_table, write_table
from .export import LOCAL_FILES, MODEL_FILES, export, expose_features, seal
from .network import MAX_VOCABULARY, Network
from .ordinary import missing_posts
from .sentences import Sentences
from .start import split_unknown
from .toward import MarkedPosts, TowardNetwork, fit_toward
from .train import cut, teach, wanted_of

ADAPTING = Schedule(epochs=3, batch=64, rate=1e-3, decay=0.0)
# At the mood's rate, a few dozen labels would hardly move the toward network.
TOWARD_RATE = 4e-3
# Each post that a file of mistakes leaves out is made up for by this many, which share its weight.
TIMES = 4
# Sentences of random words, which hold in place what the examples say nothing about.
RANDOM_SENTENCES, RANDOM_WEIGHT = 2000, 0.3


def adapt(
    examples: Sequence[Example], folder: Path, base: Path, seed: int = 0, epochs: int | None = None
) -> None:
    """Write the model in `base`, adapted, into `folder`.

    An example that names its target adapts the toward network, and any other the mood.
    """
    model, language = open_model(base), cut(examples)[2]
    _check(model, examples, language)
    marked, ordinary = list(filter(is_marked, examples)), missing_posts(model, examples, TIMES)
    # The model's labels, not its probabilities: those would let the mistakes flatten every score.
    wanted = wanted_of(taught := [*marked, *ordinary], model.manifest)
    wanted[len(marked) :] /= TIMES
    has_targets = model.toward and model.manifest.labels == list(LABELS)
    targets = [one.target if has_targets and one.label else "" for one in taught]
    named = MarkedPosts.of(model, [one.post for one in taught], targets)
    others = np.setdiff1d(np.arange(len(taught)), named.rows)

    _copy(base, folder, MODEL_FILES)
    torch.manual_seed(seed)
    schedule = replace(ADAPTING, epochs=epochs or ADAPTING.epochs)
    if own := [marked[row] for row in others if row < len(marked)]:
        network = Network.restore(base, cut(own, language)[1].commonest(MAX_VOCABULARY, 3))
        posts = [taught[row] for row in others]
        read = _adapt_mood(model, network, posts, wanted[others], schedule, seed)
        export(network, folder, read.sample(2000))
        _keep_other_parts(model, network, folder)
    if model.toward and (named.rows < len(marked)).any():
        _adapt_toward(model.toward, named, wanted[named.rows], folder, schedule, seed)
    seal(folder, model.manifest)


def _adapt_mood(
    model: Model,
    network: Network,
    examples: list[Example],
    wanted: Floats,
    how: Schedule,
    seed: int,
) -> Sentences:
    """Train the local network, and return the sentences that it has read."""
    rows, given, _ = cut(examples, model.manifest.language)
    random = _random_sentences(model.vocabulary.known, seed)
    held = model.forward(random).logits
    held = held if model.manifest.regression else RANDOM_WEIGHT * softmax(held)
    sentences = Sentences.of([*(given[row] for row in range(len(given))), *random])
    if model.manifest.splits_unknown:
        sentences = split_unknown(sentences, network.vocabulary)
    if model.heads:
        # The heads read the convolutions' features, so those must keep their meaning.
        for name in ("words.letters", "words.spelling", "body.convolutions"):
            network.get_submodule(name).requires_grad_(False)
    teach(network, sentences, np.vstack([wanted[rows], held]), how, seed)
    return sentences


def _keep_other_parts(model: Model, network: Network, folder: Path) -> None:
    """Put the old model's contexts, heads and toward network beside the new local network."""
    _copy(model.folder, folder, [name for name in MODEL_FILES if name not in LOCAL_FILES])
    if model.heads:
        expose_features(folder)
        ids = model.vocabulary.ids(["", *network.vocabulary.known])
        write_table(folder / "heads.npz", read_table(folder / "heads.npz")[ids])


def _adapt_toward(
    model: TowardModel, posts: MarkedPosts, wanted: Floats, folder: Path, how: Schedule, seed: int
) -> None:
    chance = np.random.default_rng(seed)
    random = _random_sentences(model.vocabulary.known, seed)
    for sentence in random:
        sentence.insert(chance.integers(len(sentence)), MARK)
    mood = chance.dirichlet([0.5] * len(LABELS), len(random)).astype(np.float32)
    held = RANDOM_WEIGHT * toward_probabilities(model.forward(random), mood)
    every = MarkedPosts([*posts.sentences, *random], np.concatenate([posts.mood, mood]), posts.rows)
    network = TowardNetwork.restore(model)
    network.body.convolutions.requires_grad_(False)
    how = replace(how, rate=TOWARD_RATE)
    fit_toward(network, every, np.concatenate([wanted, held]), how, seed=seed)
    network.export(folder / "toward", every.sentences[:: 1 + len(every.sentences) // 500])


def _random_sentences(known: Sequence[str], seed: int) -> list[list[str]]:
    """Words drawn about as often as they are used: by Zipf's law, from their ranks."""
    chance = np.random.default_rng(seed)
    shares = 1 / np.arange(3, len(known) + 3)
    lengths = chance.integers(3, 25, RANDOM_SENTENCES)
    drawn = chance.choice(len(known), lengths.sum(), p=shares / shares.sum())
    return [[known[at] for at in part] for part in np.split(drawn, lengths.cumsum()[:-1])]


def _copy(base: Path, folder: Path, names: Sequence[str]) -> None:
    for name in names:
        (folder / name).unlink(missing_ok=True)
        if (base / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(base / name, folder / name)


def _check(model: Model, examples: Sequence[Example], language: str) -> None:
    manifest = model.manifest
    if language != manifest.language:
        raise MoodvaneError(
            f"the posts are in {language} and the model is for {manifest.language}: "
            f"use --from {language}"
        )
    if has_scores_only(examples) != manifest.regression:
        raise MoodvaneError(
            f"the model in {model.folder} learns from "
            f"{'scores' if manifest.regression else 'labels'}, "
            "and these posts are marked the other way: train a new one with --arch"
        )
    if not manifest.regression:
        check_classes(examples, manifest.labels)
