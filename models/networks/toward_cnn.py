"""The network that reads a post toward a marked target."""

import torch
from torch import Tensor, nn

from ...core.post import LABELS
from ..targets import FARTHEST_WORD, POSITIONS
from .pooling import masked, max_pool

WORD_WIDTH = 64
MAPS = 128
DILATIONS = (1, 2, 4, 8)
HIDDEN = 128


class TowardCnn(nn.Module):
    """Gives a shift for each label's logit, and then how much of the post's mood to keep."""

    def __init__(self) -> None:
        super().__init__()
        self.word_distance, self.clause_distance = (nn.Embedding(n, WORD_WIDTH) for n in POSITIONS)
        nn.init.normal_(self.word_distance.weight, std=0.1)
        nn.init.normal_(self.clause_distance.weight, std=0.1)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(MAPS if layer else WORD_WIDTH, MAPS, 3, padding=step, dilation=step)
            for layer, step in enumerate(DILATIONS)
        )
        self.dropout = nn.Dropout(0.1)
        self.attention_output = nn.Linear(MAPS, 1)
        self.nearness = nn.Embedding.from_pretrained(torch.zeros(POSITIONS[0], 1), freeze=False)
        self.hidden = nn.Linear(3 * MAPS, HIDDEN)
        self.output = nn.Linear(HIDDEN, len(LABELS) + 1)
        # Set by calibration.
        self.sharpness = nn.Buffer(torch.ones(()))

    def forward(self, vectors: Tensor, positions: Tensor, mask: Tensor | None = None) -> Tensor:
        words, clauses = positions[..., 0], positions[..., 1]
        values = vectors + self.word_distance(words) + self.clause_distance(clauses)
        for layer, convolution in enumerate(self.convolutions):
            maps = convolution(masked(values, mask).transpose(1, 2)).relu().transpose(1, 2)
            values = values + maps if layer else maps
        marks = masked((words == FARTHEST_WORD)[..., None].to(values.dtype), mask)
        weights = masked(self.attention_output(values) + self.nearness(words), mask, -torch.inf)
        weights = torch.cat([marks / marks.sum(1, keepdim=True), weights.softmax(1)], 2)
        pooled = [(weights.transpose(1, 2) @ values).flatten(1), max_pool(values, mask)]
        features = self.hidden(self.dropout(torch.cat(pooled, 1))).relu()
        outputs = self.output(features).float()
        return self.sharpness * torch.cat([outputs[:, :-1], outputs[:, -1:].sigmoid()], 1)
