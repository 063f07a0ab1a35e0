"""From a batch's probabilities to labels and ScoredPosts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec.structs import astuple
from numpy.typing import NDArray

from .post import LABELS, Post, ScoredPost

UNSCORED = -1


def labels_of(probabilities: NDArray[np.float32]) -> NDArray[np.int8]:
    unscored = np.isnan(probabilities[:, 0])
    return np.where(unscored, UNSCORED, probabilities.argmax(axis=1)).astype(np.int8)


def scored_posts(
    posts: Sequence[Post],
    languages: Sequence[str],
    probabilities: NDArray[np.float32],
    topics: Sequence[list[str]] | None = None,
    labels: NDArray[np.int8] | None = None,
) -> list[ScoredPost]:
    """`labels` is for posts whose labels may have been corrected."""
    labels = labels_of(probabilities) if labels is None else labels
    names = np.array([*LABELS, None])[labels].tolist()
    rounded: NDArray[Any] = probabilities.astype(np.float64).round(4).astype(object)
    rounded[np.isnan(probabilities)] = None
    fields = len(Post.__struct_fields__)
    return [
        ScoredPost(
            *astuple(post)[:fields],
            language=language,
            label=label,
            negative=negative,
            neutral=neutral,
            positive=positive,
            topics=topics[index] if topics else [],
        )
        for index, (post, language, label, negative, neutral, positive) in enumerate(
            zip(posts, languages, names, *rounded.T.tolist(), strict=True)
        )
    ]
