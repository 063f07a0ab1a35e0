"""The input layer of every network: a word's embedding, joined with a CNN over its letters."""

import torch
from torch import Tensor, nn

LETTER_WIDTH = 32


class WordEncoder(nn.Module):
    def __init__(self, words: int, width: int, letters: int = 0, spelling_width: int = 0) -> None:
        super().__init__()
        self.width = width + spelling_width
        self.table = nn.Embedding(words, width)
        nn.init.normal_(self.table.weight, std=0.1)
        self.letters = nn.Embedding(letters + 2, LETTER_WIDTH) if spelling_width else None
        if spelling_width:
            self.spelling = nn.Conv1d(LETTER_WIDTH, spelling_width, 3, padding=1)

    def forward(self, ids: Tensor, letters: Tensor) -> Tensor:
        """Vectors [words, width] from ids [words] and letter ids [words, length]."""
        if self.letters is None:
            return self.table(ids)  # type: ignore[no-any-return]
        # As a matrix product: convolution kernels are planned anew for each number of words.
        padded = nn.functional.pad(self.letters(letters), (0, 0, 1, 1))
        trigrams = torch.cat([padded[:, :-2], padded[:, 1:-1], padded[:, 2:]], 2)
        kernel = self.spelling.weight.transpose(1, 2).flatten(1)
        spelled = nn.functional.linear(trigrams, kernel, self.spelling.bias).amax(1)
        return torch.cat([self.table(ids), torch.tanh(spelled / 2)], 1)
