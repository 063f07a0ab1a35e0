"""A scored batch, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec.structs import astuple
from numpy.typing import NDArray

from ..core.post import LABELS, Post, ScoredPost

UNSCORED = -1


def labels_of(probabilities: NDArray[np.float32]) -> NDArray[np.int8]:
    unscored = np.isnan(probabilities[:, 0])
    return np.where(unscored, UNSCORED, probabilities.argmax(axis=1)).astype(np.int8)


def scored_posts(
    posts: Sequence[Post],
    languages: Sequence[str],
    probabilities: NDArray[np.float32],
    topics: Sequence[list[str]] | None = None,
) -> list[ScoredPost]:
    names = np.array([*LABELS, None])[labels_of(probabilities)].tolist()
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
        for index, (post, language, label, (negative, neutral, positive)) in enumerate(
            zip(posts, languages, names, rounded.tolist(), strict=True)
        )
    ]


@dataclass
class Scores:
    """One row a post. Probabilities are in the order of LABELS, and NaN where it is unscored."""

    keys: list[bytes]
    times: NDArray[np.float64]
    languages: list[str]
    probabilities: NDArray[np.float32]
    # The same, without context.
    alone: NDArray[np.float32]
    # An index into LABELS, or UNSCORED.
    labels: NDArray[np.int8]
    # The keys of each post's contexts, in the columns of contexts.KINDS; 0 is an empty slot.
    context: NDArray[np.uint64]
    # What history is to keep under each post's key, and to add to each context's.
    entries: NDArray[np.void]
    appends: dict[bytes, bytes]

    def scored_posts(
        self, posts: Sequence[Post], topics: Sequence[list[str]] | None = None
    ) -> list[ScoredPost]:
        return scored_posts(posts, self.languages, self.probabilities, topics)
