"""Sentences of one length, grouped so that a network runs them together with no padding."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]

# Few enough for a run's vectors to stay in the processor's cache.
WORDS_A_RUN = 2048


class Runs:
    """Iterating gives each run's number of sentences, and its slice of the sorted words.

    Sentences of 2, 1 and 2 words have the words 0 1, 2 and 3 4. Sorted, these are
    `places` = [2, 0, 1, 3, 4], and the runs are (1, 0:1) and (2, 1:5).
    """

    def __init__(self, sentences: Sequence[Sequence[str]]) -> None:
        self.words = list(chain.from_iterable(sentences))
        lengths = np.fromiter(map(len, sentences), np.int64, len(sentences))
        self._order = np.argsort(lengths, kind="stable")
        given_starts, self.lengths = lengths.cumsum() - lengths, lengths[self._order]
        starts = np.concatenate([[0], self.lengths.cumsum()])
        moves = np.repeat(given_starts[self._order] - starts[:-1], self.lengths)
        self.places = moves + np.arange(len(self.words))
        longer, fuller = (
            np.diff(self.lengths, prepend=0),
            np.diff(starts[:-1] // WORDS_A_RUN, prepend=0),
        )
        firsts = np.append(np.flatnonzero(longer | fuller), len(lengths))
        self._bounds = list(zip(firsts.tolist(), starts[firsts].tolist(), strict=True))

    def __iter__(self) -> Iterator[tuple[int, slice]]:
        for (first, start), (last, end) in pairwise(self._bounds):
            yield last - first, slice(start, end)

    def joined(self, results: Sequence[NDArray[Any]]) -> NDArray[Any]:
        """The runs' results as one array, with the sentences back in the order given."""
        return np.concatenate(results)[np.argsort(self._order)]
