"""The emotion and genre heads, which read the features of the local network's one pass."""

from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..core.post import EMOTIONS, GENRES
from .graph import Graph
from .probabilities import Floats
from .vocabulary import read_table

# The heads' logits: each of EMOTIONS, no emotion, then each of GENRES.
NO_EMOTION = len(EMOTIONS)
EMOTION = slice(0, NO_EMOTION + 1)
GENRE = slice(EMOTION.stop, EMOTION.stop + len(GENRES))
OUTPUTS = GENRE.stop


class Heads:
    """They have narrow word vectors of their own, for what sentiment has no use for."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @cached_property
    def _table(self) -> Floats:
        return read_table(self._folder / "heads.npz")

    @cached_property
    def _graph(self) -> Graph:
        return Graph(self._folder / "heads.onnx")

    def __call__(self, features: Floats, ids: NDArray[np.int64]) -> Floats:
        """Logits for sentences of one length, from their features and their word ids."""
        return self._graph(features, self._table.take(ids, axis=0))


def emotions_and_genres(logits: Floats) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Indexes into EMOTIONS and GENRES, or -1 for none."""
    known = ~np.isnan(logits[:, 0])
    emotions, genres = logits[:, EMOTION].argmax(axis=1), logits[:, GENRE].argmax(axis=1)
    return np.where(known & (emotions != NO_EMOTION), emotions, -1), np.where(known, genres, -1)
