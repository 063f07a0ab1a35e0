"""The architectures, in torch.

A body is built from the width of its word vectors and its number of outputs. It takes vectors
[batch, time, width] and a mask, and gives its outputs. Serving runs sentences of one
length together, so the export passes no mask.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from torch import nn

from .cnn_bilstm_attention import SIZES, CnnBilstmAttention, LastState
from .context_cnn import LocalCnn
from .dlma_cnn import DlmaCnn
from .text_cnn import TextCnn


@dataclass(frozen=True)
class Schedule:
    epochs: int = 6
    batch: int = 64
    rate: float = 2e-3
    decay: float = 0.01
    # Whether Muon (Jordan and others, 2024) moves the layers' matrices. It learns more in a pass.
    muon: bool = False


@dataclass(frozen=True)
class Architecture:
    body: Callable[[int, int], nn.Module]
    word_width: int = 96
    # The width of the character CNN; 0 for none.
    spelling_width: int = 0
    # Whether an unknown Chinese word is read as its characters.
    splits_unknown: bool = True
    # The share of the word vectors' numbers that training hides.
    dropout: float = 0.3
    # Whether training moves the word vectors that it is given.
    tunes_vectors: bool = True
    contexts: bool = False
    # Whether its convolutions are served in 8 bits.
    quantised: bool = False
    schedule: Schedule = Schedule(batch=50)


# The CNN-BiLSTM and its ablations are trained alike.
_hybrid = partial(
    Architecture, dropout=0.2, tunes_vectors=False, schedule=Schedule(epochs=9, batch=50)
)

ARCHITECTURES = {
    "context-cnn": Architecture(
        LocalCnn,
        spelling_width=32,
        splits_unknown=False,
        dropout=0,
        contexts=True,
        quantised=True,
        schedule=Schedule(),
    ),
    "text-cnn": Architecture(TextCnn),
    "cnn-bilstm-attention": _hybrid(CnnBilstmAttention),
    "cnn": _hybrid(partial(TextCnn, sizes=SIZES)),
    "lstm": _hybrid(partial(LastState, directions=1)),
    "bilstm": _hybrid(partial(LastState, directions=2)),
    "dlma-cnn": Architecture(
        DlmaCnn, tunes_vectors=False, schedule=Schedule(epochs=8, batch=32, rate=1e-3)
    ),
}
