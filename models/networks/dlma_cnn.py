"""The DLMA-CNN of Zhao, Liu and Song: two layers of self-attention, then convolutions."""

import torch
from torch import Tensor, nn

from .pooling import mean_pool
from .text_cnn import Windows

HEADS = 4
HEAD_WIDTH = 16
ATTENDED = HEADS * HEAD_WIDTH


class SelfAttention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, 3 * ATTENDED)
        self.join = nn.Linear(ATTENDED, ATTENDED)
        self.dropout = nn.Dropout(0.1)

    def forward(self, vectors: Tensor, mask: Tensor | None) -> Tensor:
        batch, time, _ = vectors.shape
        heads = self.project(vectors).view(batch, time, 3 * HEADS, HEAD_WIDTH).transpose(1, 2)
        queries, keys, values = heads.split(HEADS, 1)
        visible = None if mask is None else mask[:, None, None]
        attended = nn.functional.scaled_dot_product_attention(queries, keys, values, visible)
        joined: Tensor = self.dropout(self.join(attended.transpose(1, 2).flatten(2)))
        return joined


class DlmaCnn(nn.Module):
    """The keyword arguments give the paper's ablations.

    With `reuse`, each attention layer's output is joined to the word vectors themselves.
    """

    def __init__(
        self, width: int, outputs: int, *, layers: int = 2, reuse: bool = True, cnn: bool = True
    ) -> None:
        super().__init__()
        self.reuse = reuse
        widths = [width] + [ATTENDED + width * reuse] * layers
        self.attention = nn.ModuleList(map(SelfAttention, widths[:-1]))
        self.windows = Windows(widths[-1], (3, 4, 5)) if cnn else None
        self.dropout = nn.Dropout(0.5)
        self.output = nn.Linear(self.windows.width if self.windows else widths[-1], outputs)

    def forward(self, vectors: Tensor, mask: Tensor | None = None) -> Tensor:
        values = vectors
        for attend in self.attention:
            attended = attend(values, mask)
            values = torch.cat([vectors, attended], 2) if self.reuse else attended
        if self.windows:
            values = nn.functional.softsign(self.windows(values, mask))
        features = mean_pool(values, mask)
        return self.output(self.dropout(features))  # type: ignore[no-any-return]
