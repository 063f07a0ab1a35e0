"""The context-sensitive CNN of Ren, Zhang, Zhang and Ji (AAAI 2016), in its two parts."""

import torch
from torch import Tensor, nn

from ...core.history import KINDS
from ..summaries import SUMMARY_WIDTH
from .pooling import masked, max_min_mean

FEATURES = 64
KEYWORD_WIDTH = 8


class LocalCnn(nn.Module):
    """Trigram convolutions, each more dilated than the last, so that a negation reaches further."""

    def __init__(self, width: int, outputs: int, channels: tuple[int, ...] = (128, 128)) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(
            nn.Conv1d(before, after, 3, padding=step, dilation=step)
            for step, (before, after) in enumerate(
                zip((width, *channels), channels, strict=False), start=1
            )
        )
        self.dropout = nn.Dropout(0.1)
        self.hidden = nn.Linear(3 * channels[-1], FEATURES)
        self.output = nn.Linear(FEATURES, outputs)

    def forward(self, vectors: Tensor, mask: Tensor | None = None) -> Tensor:
        values = self.dropout(vectors)
        for convolution in self.convolutions:
            values = convolution(masked(values, mask).transpose(1, 2))
            # Straight after the convolution: the 8-bit export folds it in, and loses it elsewhere.
            values = values if convolution is self.convolutions[-1] else values.relu()
            values = values.transpose(1, 2)
        features = self.hidden(self.dropout(max_min_mean(values, mask))).relu()
        return self.output(features)  # type: ignore[no-any-return]


class ContextPart(nn.Module):
    """Shifts the local logits, so that a post with no context keeps exactly its own.

    It sees the local part's verdict and not its hidden layer. The hidden layer adds no accuracy
    here, and would have to stay as it is when the local part is adapted.
    """

    def __init__(self, keywords: int, outputs: int, keyword_pace: float, most_shift: float) -> None:
        super().__init__()
        self.keyword_pace, self.most_shift = keyword_pace, most_shift
        self.keywords = nn.Embedding(keywords, KEYWORD_WIDTH, padding_idx=0)
        nn.init.zeros_(self.keywords.weight)
        pooled = len(KINDS) * 3 * KEYWORD_WIDTH
        self.dropout = nn.Dropout(0.3)
        self.hidden = nn.Linear(outputs + SUMMARY_WIDTH + pooled, 64)
        self.shift = nn.Linear(64, outputs)
        nn.init.zeros_(self.shift.weight)
        nn.init.zeros_(self.shift.bias)

    def forward(self, logits: Tensor, summaries: Tensor, keywords: Tensor) -> Tensor:
        # Padding is a zero vector and always fills the same number of places, so it needs no mask.
        vectors = self.keywords(keywords.flatten(0, 1))
        pooled = max_min_mean(vectors, None).reshape(-1, len(KINDS) * 3 * KEYWORD_WIDTH)
        inputs = [logits.softmax(1), summaries, self.dropout(self.keyword_pace * pooled)]
        shift: Tensor = self.shift(self.hidden(torch.cat(inputs, 1)).relu())
        return logits + self.most_shift * torch.tanh(shift / self.most_shift)
