"""Training the context part, on top of an exported local part that stays as it is."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ...core.history import KINDS, no_history
from ...core.post import Post
from ..contexts import build_contexts
from ..model import Model
from ..networks import Schedule
from ..networks.context_cnn import ContextPart
from ..probabilities import Floats
from ..text_batch import TextBatch
from .context_settings import DEFAULT_CONTEXT_SETTINGS, ContextSettings
from .export import seal, write_graph
from .fit import Rows, cross_entropy, fit
from .sentences import Sentences

KEYWORD_VOCABULARY = 20_000
# Each post is met once for each of these shares of its words hidden. A local part that has
# learned a post needs its contexts only when words are missing.
HIDDEN = (0.0, 0.15, 0.3, 0.45)
# The chance that one context is dropped.
DROP_CONTEXT = 0.1
# The biases must settle before the network takes their work on itself.
BALANCE_PACE = 3
# From fewer examples, a context part would learn noise.
LEAST_EXAMPLES = 1000


@dataclass
class Stream:
    """Posts in order of arrival. A post whose targets are all 0 is only context."""

    posts: Sequence[Post]
    targets: Floats
    hidden: Sequence[float] = HIDDEN
    # A local part with the same words that never met these posts, and so errs as on new ones.
    fold_model: Model | None = None


def write_idf(folder: Path, sentences: Sentences) -> None:
    """Freeze the keywords' inverse document frequencies. The commonest words can be keywords."""
    model = Model(folder)
    size = min(KEYWORD_VOCABULARY, len(model.vocabulary))
    ids = model.vocabulary.ids(sentences.types)[sentences.tokens]
    rows = np.repeat(np.arange(len(sentences)), np.diff(sentences.starts))
    documents = np.bincount(np.unique((rows * size + ids)[ids < size]) % size, minlength=size)
    idf = np.log((len(sentences) + 2) / (documents + 1)).astype(np.float32)
    np.save(folder / "keywords.npy", idf)
    seal(folder, model.manifest)


def fit_context(
    folder: Path,
    streams: Sequence[Stream],
    kinds: Collection[str] = tuple(KINDS),
    seed: int = 0,
    context_settings: ContextSettings = DEFAULT_CONTEXT_SETTINGS,
) -> None:
    """Add a context part to the model in `folder`, if enough labelled posts have contexts."""
    model, random = Model(folder), np.random.default_rng(seed)
    views = [
        (*view, np.full(len(view[0]), number))
        for number, stream in enumerate(streams)
        for view in _views(stream.fold_model or model, stream, kinds, random)
    ]
    if sum(len(view[0]) for view in views) < LEAST_EXAMPLES:
        return
    columns = (torch.from_numpy(np.concatenate(column)) for column in zip(*views, strict=True))
    *inputs, targets, stream_numbers = columns
    torch.manual_seed(seed)
    part = ContextPart(
        len(model.idf),
        len(model.manifest.labels),
        context_settings.keyword_pace,
        context_settings.most_shift,
    )
    # Each stream's own class balance goes into a bias that is thrown away. Otherwise having any
    # context at all would push a post towards whatever the training streams had most of.
    balances = nn.Embedding(len(streams), len(model.manifest.labels))
    nn.init.zeros_(balances.weight)

    def loss(rows: Rows) -> Tensor:
        logits, summaries, keywords = (values[rows] for values in inputs)
        alone = torch.rand(len(rows), 1) < context_settings.alone
        given = torch.where(alone, logits, part(logits, summaries, keywords))
        given = given + BALANCE_PACE * balances(stream_numbers[rows])
        return cross_entropy(given, _completed(targets[rows], logits))

    rows = np.arange(len(targets))
    schedule = Schedule(context_settings.epochs, batch=512, rate=2e-3, decay=0.1)
    fit(nn.ModuleList([part, balances]), loss, rows, np.ones_like(rows), schedule, seed=seed)
    names = ("logits", "summaries", "keywords")
    example = {name: values[[0, 0]] for name, values in zip(names, inputs, strict=True)}
    write_graph(part, example, folder / "context.onnx")
    seal(folder, model.manifest)


def _completed(targets: Tensor, logits: Tensor) -> Tensor:
    """A class that the labellers weren't offered keeps the probability that it has alone."""
    kept = logits.softmax(1) * targets.isnan()
    given = targets.nan_to_num()
    return given * (1 - kept.sum(1, keepdim=True)) + kept * given.sum(1, keepdim=True)


def _views(
    model: Model, stream: Stream, kinds: Collection[str], random: np.random.Generator
) -> list[tuple[np.ndarray, ...]]:
    """The stream's labelled posts, several times over, with words and contexts hidden at random."""
    language = model.manifest.language
    texts = TextBatch(stream.posts, {language: model})
    contexts = build_contexts(stream.posts, texts, no_history)
    taught = (np.nansum(stream.targets, axis=1) > 0) & (texts.codes[texts.own] == language)
    views: list[tuple[np.ndarray, ...]] = []
    for share in stream.hidden:
        members = contexts.members.copy()
        for kind, columns in KINDS.items():
            members[
                random.random(len(members)) < (DROP_CONTEXT if kind in kinds else 1), columns
            ] = 0
        chosen = np.flatnonzero(taught & members.any(axis=1))
        if len(chosen):
            whole = (texts.sentences[row] for row in texts.own[chosen])
            reading = model.forward([_hide(sentence, share, random) for sentence in whole])
            inputs = contexts.inputs(members, chosen, model)
            views.append((reading.logits, *inputs, stream.targets[chosen]))
    return views


def _hide(sentence: list[str], share: float, random: np.random.Generator) -> list[str]:
    chances = random.random(len(sentence))
    return [
        word for word, chance in zip(sentence, chances, strict=True) if chance >= share
    ] or sentence
