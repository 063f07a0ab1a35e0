"""From a distilled local part to the shipped model: rehearsal, calibration, then contexts."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from ...core.post import LABELS
from ...core.text import own_words
from ..examples import Example, tidy
from ..model import Model
from ..text import plain
from ..training.context import Stream, fit_context, write_idf
from ..training.export import export
from ..training.network import Network
from ..training.sentences import Sentences
from ..training.train import targets_of
from .calibration import sharpness
from .corpus import sentence_of
from .plan import PLANS
from .rehearsal import rehearse
from .stages import Recipe, cached

# The most posts of one unlabelled stream that the context part learns from, and their weight.
STREAM_POSTS = 20_000
STREAM_WEIGHT = 0.5
BALANCE = 0.7


def finish(recipe: Recipe, folder: Path) -> None:
    plan = PLANS[recipe.language]
    student = cached(recipe.work / f"rehearsed-{recipe.extra}", partial(rehearse, recipe))
    dev = [recipe.corpus.dev[source.name] for source in plan.labelled if source.main]
    read = Model(student).read
    logits = [read(list(map(sentence_of, part.texts))).logits for part in dev]
    factor = sharpness(logits, dev)
    network = Network.restore(student)
    for weight in network.body.get_submodule("output").parameters():
        weight.data *= factor
    sentences = Sentences.of(map(sentence_of, recipe.real))
    export(network, folder, sentences.sample(2000))
    write_idf(folder, sentences)
    fit_context(folder, [balanced(stream) for stream in streams(recipe)])


def balanced(stream: Stream) -> Stream:
    """Rare classes weigh more, as they did for the local part, or context would undo that."""
    totals = np.nansum(stream.targets, axis=0).clip(min=1)
    weights = totals**-BALANCE
    return Stream(stream.posts, stream.targets * weights * totals.sum() / (weights @ totals))


def streams(recipe: Recipe) -> Iterator[Stream]:
    data, plan = recipe.data, PLANS[recipe.language]
    for source in plan.labelled:
        if source.contexts:
            examples = data.parts(source.name)["train"]
            targets = source.contexts * targets_of(examples, LABELS)
            yield Stream([example.post for example in examples], targets)
    # With no labels, the target is the teacher's view of the whole post.
    views = dict(zip(recipe.real, recipe.teacher_view("real", recipe.real), strict=True))
    for name in plan.streams:
        distinct = {post.id: Example(post) for post in data.read_posts(data.folder / name)}
        posts = [example.post for example in tidy(list(distinct.values()))][:STREAM_POSTS]
        seen = [views.get(plain(own_words(post.text)).strip(), (0, 0, 0)) for post in posts]
        yield Stream(posts, STREAM_WEIGHT * np.array(seen, np.float32))
