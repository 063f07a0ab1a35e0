"""A scored batch, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..core.post import Post, ScoredPost
from ..core.scored import scored_posts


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
