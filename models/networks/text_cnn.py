"""The CNN of Cai, Wang and Duan: windows of several widths, each pooled to its strongest match."""

import torch
from torch import Tensor, nn

from .pooling import masked, max_pool

MAPS = 100


class Windows(nn.Module):
    """Convolutions of several widths side by side, with one window on each word."""

    def __init__(self, width: int, sizes: tuple[int, ...], maps: int = MAPS) -> None:
        super().__init__()
        self.width = maps * len(sizes)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(width, maps, size, padding=size // 2) for size in sizes
        )

    def forward(self, vectors: Tensor, mask: Tensor | None) -> Tensor:
        values = masked(vectors, mask).transpose(1, 2)
        # An even width gives one window too many.
        maps = [convolve(values)[..., : values.shape[2]] for convolve in self.convolutions]
        return torch.cat(maps, 1).transpose(1, 2)


class TextCnn(nn.Module):
    def __init__(self, width: int, outputs: int, sizes: tuple[int, ...] = (4, 5, 6)) -> None:
        super().__init__()
        self.windows = Windows(width, sizes)
        self.dropout = nn.Dropout(0.5)
        self.output = nn.Linear(self.windows.width, outputs)

    def forward(self, vectors: Tensor, mask: Tensor | None = None) -> Tensor:
        features = max_pool(self.windows(vectors, mask), mask).relu()
        return self.output(self.dropout(features))  # type: ignore[no-any-return]
