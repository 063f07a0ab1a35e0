"""Padded batches of sentences, for training."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from ..device import best_device
from ..runs import Ints
from ..vocabulary import UNKNOWN
from .network import Network
from .sentences import Sentences

# A rarer word is sometimes read as unknown, which teaches the network to read by spelling.
COMMON_WORDS = 2000
FORGET_RATE = 0.1


def by_length(rows: Ints, lengths: Ints, size: int, random: np.random.Generator) -> list[Ints]:
    """Shuffled batches of rows. Their lengths are alike, so that little is padding."""
    ordered = rows[np.argsort(lengths[rows] * random.uniform(0.75, 1.25, len(rows)))]
    return [
        ordered[start : start + size] for start in random.permutation(range(0, len(rows), size))
    ]


def padded(starts: Ints, rows: Ints) -> tuple[Ints, NDArray[np.bool_]]:
    """The place of each word of these ragged rows, and a mask that is false on the padding."""
    places = starts[rows, None] + np.arange((starts[rows + 1] - starts[rows]).max())
    mask = places < starts[rows + 1, None]
    return places * mask, mask


def word_vectors(table: nn.Module, ids: Tensor, forget: float, dropout: float) -> Tensor:
    """Look each distinct word up once. Training forgets some words, and hides parts of the rest."""
    if table.training:
        ids = ids.masked_fill(torch.rand(ids.shape, device=ids.device) < forget, UNKNOWN)
    distinct, where = ids.unique(return_inverse=True)
    return functional.embedding(where, functional.dropout(table(distinct), dropout, table.training))


@torch.no_grad()
def predict(
    network: nn.Module, outputs: Callable[[Ints], Tensor], rows: Ints, lengths: Ints
) -> Tensor:
    """The outputs for these rows, with dropout off."""
    network.eval()
    order = np.argsort(lengths[rows])
    parts = [outputs(rows[order[at : at + 512]]) for at in range(0, len(rows), 512)]
    return torch.cat(parts).cpu()[np.argsort(order)]


class Batches:
    def __init__(self, network: Network, sentences: Sentences) -> None:
        self.network, self._sentences = network.to(device := best_device()), sentences
        self.lengths = np.diff(sentences.starts)
        self._ids, self._letters = (part.to(device) for part in network.encode(sentences.types))

    def outputs(self, rows: Ints) -> Tensor:
        places, real = padded(self._sentences.starts, rows)
        tokens, mask = (
            torch.from_numpy(values).to(self._ids.device)
            for values in (self._sentences.tokens[places], real)
        )
        # Each distinct word of the batch is spelled once.
        types, where = tokens.unique(return_inverse=True)
        ids = self._ids[types]
        if self.network.training:
            forget = (torch.rand(len(ids), device=ids.device) < FORGET_RATE) & (ids > COMMON_WORDS)
            ids = ids.masked_fill(forget, UNKNOWN)
        vectors = functional.embedding(where, self.network.words(ids, self._letters[types]))
        vectors = functional.dropout(
            vectors, self.network.architecture.dropout, self.network.training
        )
        return self.network.body(vectors, mask)  # type: ignore[no-any-return]

    def predict(self, rows: Ints) -> Tensor:
        return predict(self.network, self.outputs, rows, self.lengths)
