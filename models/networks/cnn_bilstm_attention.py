"""The CNN-BiLSTM with attention of Lu Yubo et al., and its recurrent ablations."""

import torch
from torch import Tensor, nn

from .pooling import masked
from .text_cnn import Windows

SIZES = (2, 3, 4)
MAPS = 64
HIDDEN = 64
POOL = 2


class Recurrent(nn.Module):
    """Reads the words forwards, and backwards too if asked, without ever reading padding first."""

    def __init__(self, width: int, directions: int, cell: type[nn.LSTM | nn.GRU] = nn.LSTM) -> None:
        super().__init__()
        self.width = HIDDEN * directions
        self.cells = nn.ModuleList(cell(width, HIDDEN, batch_first=True) for _ in range(directions))

    def forward(self, vectors: Tensor, mask: Tensor | None) -> tuple[Tensor, Tensor]:
        """The states at each word, and each direction's last state."""
        states = [self.cells[0](vectors)[0]]
        last = [_reversed(states[0], mask)[:, 0]]
        if len(self.cells) > 1:
            states.append(_reversed(self.cells[1](_reversed(vectors, mask))[0], mask))
            last.append(states[1][:, 0])
        return torch.cat(states, 2), torch.cat(last, 1)


def _reversed(values: Tensor, mask: Tensor | None) -> Tensor:
    """Each row's words from last to first, with the padding still behind them."""
    if mask is None:
        return values.flip(1)
    places = mask.sum(1, keepdim=True) - 1 - torch.arange(mask.shape[1], device=mask.device)
    return values.gather(1, places.clamp(min=0)[..., None].expand_as(values))


class AttentionPool(nn.Module):
    """A mean of the states, weighted by what each one says."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.score = nn.Sequential(
            nn.Linear(width, width), nn.Tanh(), nn.Linear(width, 1, bias=False)
        )

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        weights = masked(self.score(states), mask, -torch.inf).softmax(1)
        return (weights * states).sum(1)


class CnnBilstmAttention(nn.Module):
    def __init__(self, width: int, outputs: int) -> None:
        super().__init__()
        self.windows = Windows(width, SIZES, MAPS)
        self.join = nn.Linear(self.windows.width, 2 * HIDDEN)
        self.bilstm = Recurrent(2 * HIDDEN, directions=2)
        self.attention = AttentionPool(self.bilstm.width)
        self.dropout = nn.Dropout(0.5)
        self.output = nn.Linear(self.bilstm.width, outputs)

    def forward(self, vectors: Tensor, mask: Tensor | None = None) -> Tensor:
        # After the ReLU, padding's zeros cannot win the pooling.
        maps = masked(self.windows(vectors, mask).relu(), mask).transpose(1, 2)
        # Pooling the whole text, as the paper writes it, would leave the BiLSTM no sequence.
        pooled = nn.functional.max_pool1d(maps, POOL, ceil_mode=True).transpose(1, 2)
        mask = None if mask is None else mask[:, ::POOL]
        states, _ = self.bilstm(self.join(pooled), mask)
        features = self.attention(states, mask)
        return self.output(self.dropout(features))  # type: ignore[no-any-return]


class LastState(nn.Module):
    """The LSTM and BiLSTM ablations: no convolution and no attention."""

    def __init__(
        self, width: int, outputs: int, directions: int, cell: type[nn.LSTM | nn.GRU] = nn.LSTM
    ) -> None:
        super().__init__()
        self.recurrent = Recurrent(width, directions, cell)
        self.dropout = nn.Dropout(0.5)
        self.output = nn.Linear(self.recurrent.width, outputs)

    def forward(self, vectors: Tensor, mask: Tensor | None = None) -> Tensor:
        _, features = self.recurrent(vectors, mask)
        return self.output(self.dropout(features))  # type: ignore[no-any-return]
