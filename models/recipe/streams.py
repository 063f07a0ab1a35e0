"""The streams of posts that the context part learns from."""

from collections.abc import Iterator
from itertools import chain, compress

import numpy as np

from ...core.post import LABELS
from ...core.text import own_words
from ..examples import Example, in_share, tidy
from ..model import Model
from ..probabilities import Floats
from ..tokenize import plain
from ..training.context import Stream
from ..training.train import targets_of
from .corpus import DEV_SHARE
from .datasets import spoken
from .plan import PLANS
from .stages import Recipe
from .student import fold_model

# The most posts of one unlabelled stream, their weight, and the share of their words hidden.
STREAM_POSTS = 20_000
STREAM_WEIGHT = 0.5
HIDDEN = 0.3
BALANCE = 0.3


def labelled_streams(recipe: Recipe) -> Iterator[Stream]:
    """The student has learnt these posts, so each half is read by a fold model that hasn't."""
    sources = [source for source in PLANS[recipe.language].labelled if source.contexts]
    sets = [recipe.data.parts(source.name)["train"] for source in sources]
    for side in (0, 1):
        # The dev slice was the lowest share of the same hash.
        halves = [[in_share(e, (1 + DEV_SHARE) / 2) == side for e in examples] for examples in sets]
        unseen = {spoken(e.post.text) for e in compress(chain(*sets), chain(*halves))}
        reader = Model(fold_model(recipe, str(side), unseen))
        for source, examples, half in zip(sources, sets, halves, strict=True):
            taught = np.array(half)
            targets = source.contexts * balanced(targets_of(examples, LABELS)) * taught[:, None]
            yield Stream([example.post for example in examples], targets, (0,), reader)


def unlabelled_streams(recipe: Recipe) -> Iterator[Stream]:
    """With no labels, the target is the teachers' view of the whole post."""
    data = recipe.data
    views = dict(zip(recipe.real, recipe.teacher_view("real", recipe.real), strict=True))
    for name in PLANS[recipe.language].streams:
        distinct = {post.id: Example(post) for post in data.read_posts(data.folder / name)}
        posts = [example.post for example in tidy(list(distinct.values()))][:STREAM_POSTS]
        seen = [views.get(plain(own_words(post.text)).strip(), (0, 0, 0)) for post in posts]
        yield Stream(posts, STREAM_WEIGHT * balanced(np.array(seen, np.float32)), (HIDDEN,))


def balanced(targets: Floats) -> Floats:
    """Rare classes weigh more, as they did for the local part, or context would undo that."""
    totals = np.nansum(targets, axis=0).clip(min=1)
    weights = totals**-BALANCE
    return targets * weights * totals.sum() / (weights @ totals)  # type: ignore[no-any-return]
