"""What pretrained transformers know of each word, and a word table that learns to read it.

A row that is learnt alone says little about a word met five times. A reader that all words share
carries over what the common ones taught it. Its work is folded into the table before the export,
so serving pays nothing for it.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ..embeddings.pretrained_vectors import SPREAD, input_vectors, layer_vectors, narrowed
from ..probabilities import Floats
from .plan import EmbeddingSource
from .teacher import legible

# Numbers kept from each embedding source.
WIDTH = 256
# A word's own row moves this much slower than the reader, or it would learn its few posts by heart.
OWN_PACE = 0.2
_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z0-9])")


def describe(words: Sequence[str], embedding_sources: Sequence[EmbeddingSource]) -> Floats:
    """A row for each word, with the sources side by side."""
    readable = list(map(legible, words))

    def asked(source: EmbeddingSource) -> Floats:
        if source.layer:
            apart = [_JOINT.sub(" ", word) for word in readable]
            vectors = layer_vectors(apart, source.name, source.layer)
        else:
            vectors = input_vectors(readable, source.name)
        centred = vectors - vectors.mean(axis=0)
        return narrowed(centred / np.linalg.norm(centred, axis=1, keepdims=True), WIDTH) / SPREAD

    return np.hstack(list(map(asked, embedding_sources)))


def usual_spellings(words: Sequence[str], texts: Iterable[str]) -> list[str]:
    """With their capitals, names and #JoinedWords are cut into pieces that mean something."""
    counts = Counter(word for text in texts for word in re.findall(r"\w+(?:'\w+)?", text))
    usual = {word.lower(): word for word, _ in reversed(counts.most_common())}
    return [usual.get(word, word) for word in words]


class DescribedTable(nn.Module):
    def __init__(self, descriptions: Floats, width: int, reader_width: int) -> None:
        super().__init__()
        # The unknown word has no description.
        rows = torch.from_numpy(np.pad(descriptions, ((1, 0), (0, 0))))
        self.descriptions = nn.Buffer(rows, persistent=False)
        self.own = nn.Embedding.from_pretrained(torch.zeros(len(rows), width), freeze=False)
        self.reader = nn.Sequential(
            nn.Linear(rows.shape[1], reader_width), nn.GELU(), nn.Linear(reader_width, width)
        )

    def forward(self, ids: Tensor) -> Tensor:
        return OWN_PACE * self.own(ids) + self.reader(self.descriptions[ids]) / 2  # type: ignore[no-any-return]

    @torch.no_grad()
    def folded(self) -> nn.Embedding:
        ids = torch.arange(len(self.descriptions), device=self.descriptions.device)
        return nn.Embedding.from_pretrained(self(ids), freeze=False)  # type: ignore[no-any-return]
