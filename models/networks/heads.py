"""The heads that give a post's emotion and genre."""

import torch
from torch import Tensor, nn

from ..heads import OUTPUTS
from .pooling import max_pool, mean_pool

WORD_WIDTH = 32
HIDDEN = 96
# The features are many, and would drown the word vectors at full size.
FEATURE_SCALE = 0.3


class HeadLayers(nn.Module):
    """Joins the local network's pooled features to a pooling of the heads' own word vectors."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.standardise = nn.BatchNorm1d(features, affine=False)
        self.dropout = nn.Dropout(0.2)
        self.hidden = nn.Linear(features + 2 * WORD_WIDTH, HIDDEN)
        self.output = nn.Linear(HIDDEN, OUTPUTS)

    def forward(self, features: Tensor, vectors: Tensor, mask: Tensor | None = None) -> Tensor:
        features = FEATURE_SCALE * self.standardise(features)
        pooled = torch.cat([features, max_pool(vectors, mask), mean_pool(vectors, mask)], 1)
        return self.output(self.hidden(self.dropout(pooled)).relu())  # type: ignore[no-any-return]
