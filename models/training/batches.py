"""Padded batches of sentences, cut on the device that trains."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from ..vocabulary import UNKNOWN
from .network import Network
from .sentences import Sentences

# A rarer word is sometimes read as unknown, which teaches the network to read by spelling.
COMMON_WORDS = 2000
FORGET_RATE = 0.1


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def by_length(
    rows: NDArray[np.int64], lengths: NDArray[np.int64], size: int, random: np.random.Generator
) -> list[NDArray[np.int64]]:
    """Shuffled batches of rows. Their lengths are alike, so that little is padding."""
    ordered = rows[np.argsort(lengths[rows] * random.uniform(0.75, 1.25, len(rows)))]
    return [
        ordered[start : start + size] for start in random.permutation(range(0, len(rows), size))
    ]


class Batches:
    def __init__(self, network: Network, sentences: Sentences) -> None:
        self.network = network.to(device := best_device())
        self.lengths = np.diff(sentences.starts)
        self._ids, self._letters = (part.to(device) for part in network.encode(sentences.types))
        self._tokens = torch.from_numpy(sentences.tokens).to(device)
        self._starts = torch.from_numpy(sentences.starts).to(device)

    def outputs(self, rows: NDArray[np.int64]) -> Tensor:
        chosen = torch.from_numpy(rows).to(self._starts.device)
        steps = torch.arange(int(self.lengths[rows].max()), device=chosen.device)
        places = self._starts[chosen, None] + steps
        mask = places < self._starts[chosen + 1, None]
        # Each distinct word of the batch is spelled once.
        types, where = self._tokens[places * mask].unique(return_inverse=True)
        ids = self._ids[types]
        if self.network.training:
            forget = (torch.rand(len(ids), device=ids.device) < FORGET_RATE) & (ids > COMMON_WORDS)
            ids = ids.masked_fill(forget, UNKNOWN)
        vectors = functional.embedding(where, self.network.words(ids, self._letters[types]))
        vectors = functional.dropout(
            vectors, self.network.architecture.dropout, self.network.training
        )
        return self.network.body(vectors, mask)  # type: ignore[no-any-return]

    @torch.no_grad()
    def predict(self, rows: NDArray[np.int64]) -> Tensor:
        self.network.eval()
        order = np.argsort(self.lengths[rows])
        parts = [self.outputs(rows[order[at : at + 512]]) for at in range(0, len(rows), 512)]
        return torch.cat(parts).cpu()[np.argsort(order)]
