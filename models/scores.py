"""A scored batch, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..core.post import Post, ScoredPost, Sentiment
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
    # Indexes into EMOTIONS and GENRES, or -1 for none.
    emotions: NDArray[np.int8]
    genres: NDArray[np.int8]
    # The keys of each post's contexts, in the slots of history.KINDS; 0 is an empty slot.
    context: NDArray[np.uint64]
    # What history is to keep under each post's key, and to add to each context's.
    entries: NDArray[np.void]
    appends: dict[bytes, bytes]

    def scored_posts(
        self, posts: Sequence[Post], toward: Sequence[dict[str, Sentiment]] | None = None
    ) -> list[ScoredPost]:
        return scored_posts(
            posts,
            self.languages,
            self.probabilities,
            emotions=self.emotions,
            genres=self.genres,
            toward=toward,
        )
