"""The architectures, in torch.

A body is built from the width of its word vectors and its number of outputs. It takes vectors
[batch, time, width] and a mask, and gives features and outputs. Serving runs sentences of one
length together, so the export passes no mask.
"""

from collections.abc import Callable
from dataclasses import dataclass

from torch import nn

from .context_cnn import LocalCnn


@dataclass(frozen=True)
class Schedule:
    epochs: int = 6
    batch: int = 64
    rate: float = 2e-3
    decay: float = 0.01


@dataclass(frozen=True)
class Architecture:
    body: Callable[[int, int], nn.Module]
    word_width: int = 96
    # The width of the character CNN; 0 for none.
    spelling_width: int = 0
    contexts: bool = False
    # Whether its convolutions are served in 8 bits.
    quantised: bool = False
    schedule: Schedule = Schedule()


ARCHITECTURES = {
    "context-cnn": Architecture(LocalCnn, spelling_width=32, contexts=True, quantised=True),
}
