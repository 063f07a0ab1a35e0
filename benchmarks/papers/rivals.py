"""The ablations and rival networks that only the comparisons need, added to the architectures."""

from dataclasses import replace
from functools import partial

import torch
from torch import nn

from moodvane.models.networks import ARCHITECTURES
from moodvane.models.networks.cnn_bilstm_attention import AttentionPool, Recurrent
from moodvane.models.networks.dlma_cnn import ATTENDED, DlmaCnn, SelfAttention
from moodvane.models.networks.pooling import mean_pool


class Rival(nn.Module):
    """Bidirectional recurrent layers, read by their last states or by attention.

    With `beside`, self-attention over the word vectors runs in parallel with them.
    """

    def __init__(self, width, outputs, layers=1, cell=nn.LSTM, attention=False, beside=False):
        super().__init__()
        self.layers = nn.ModuleList([Recurrent(width, 2, cell)])
        states = self.layers[0].width
        self.layers.extend(Recurrent(states, 2, cell) for _ in range(layers - 1))
        self.attention = AttentionPool(states) if attention else None
        self.beside = SelfAttention(width) if beside else None
        self.output = nn.Sequential(nn.Dropout(0.5), nn.Linear(states + ATTENDED * beside, outputs))

    def forward(self, vectors, mask=None):
        states = vectors
        for layer in self.layers:
            states, features = layer(states, mask)
        if self.attention:
            features = self.attention(states, mask)
        if self.beside:
            features = torch.cat([features, mean_pool(self.beside(vectors, mask), mask)], 1)
        return self.output(features)


# All are trained exactly as dlma-cnn is.
DLMA_RIVALS = {
    "MA": partial(DlmaCnn, layers=1, reuse=False, cnn=False),
    "N-DLMA": partial(DlmaCnn, reuse=False, cnn=False),
    "DLMA": partial(DlmaCnn, cnn=False),
    "GAP-CNN": partial(DlmaCnn, layers=0),
    "ELSTM": partial(Rival, layers=2),
    "EGRU": partial(Rival, layers=2, cell=nn.GRU),
    "Att-BLSTM": partial(Rival, attention=True),
    "BiLSTM+EMB_ATT": partial(Rival, beside=True),
}
OFFERED = tuple(ARCHITECTURES)
ARCHITECTURES.update(
    {name: replace(ARCHITECTURES["dlma-cnn"], body=body) for name, body in DLMA_RIVALS.items()},
    **{"no characters": replace(ARCHITECTURES["context-cnn"], spelling_width=0)},
)
