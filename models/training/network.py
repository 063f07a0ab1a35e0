"""A network while it is trained: its words, its layers and what its manifest will say."""

from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ..manifest import Manifest
from ..model import Model
from ..networks import ARCHITECTURES
from ..networks.word_encoder import WordEncoder
from ..vocabulary import Vocabulary, spell
from .sentences import Sentences

MAX_VOCABULARY = 65_000
WORD_LENGTH = {"en": 14, "zh": 4}


class Network(nn.Module):
    def __init__(self, manifest: Manifest, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.manifest, self.vocabulary = manifest, vocabulary
        self.architecture = ARCHITECTURES[manifest.arch]
        spelling_width = self.architecture.spelling_width if manifest.alphabet else 0
        self.words = WordEncoder(
            len(vocabulary), manifest.word_width, len(manifest.alphabet), spelling_width
        )
        outputs = 1 if manifest.regression else len(manifest.labels)
        self.body = self.architecture.body(self.words.width, outputs)

    @classmethod
    def for_words(cls, manifest: Manifest, sentences: Sentences, known: list[str]) -> "Network":
        if ARCHITECTURES[manifest.arch].spelling_width:
            manifest.alphabet = sentences.alphabet()
            manifest.word_length = WORD_LENGTH[manifest.language]
        return cls(manifest, Vocabulary(known))

    @classmethod
    def restore(cls, folder: Path, more_words: Sequence[str] = ()) -> "Network":
        """An exported network. Words that it doesn't know start as the unknown word."""
        model = Model(folder)
        if model.manifest.splits_unknown:
            more_words = list(dict.fromkeys(model.vocabulary.pieces(more_words)))
        unknown = model.vocabulary.ids(more_words) == 0
        known = [*model.vocabulary.known, *compress(more_words, unknown)]
        network = cls(model.manifest, Vocabulary(known))
        rows = model.table[model.vocabulary.ids(["", *known]), : model.manifest.word_width]
        with np.load(folder / "weights.npz") as stored:
            weights = {name: torch.from_numpy(stored[name]) for name in stored}
        network.load_state_dict(weights | {"words.table.weight": torch.from_numpy(rows)})
        return network

    def encode(self, words: Sequence[str]) -> tuple[Tensor, Tensor]:
        """The ids and letter ids of words."""
        letters = spell(words, self.manifest.alphabet or " ", self.manifest.word_length or 1)
        return torch.from_numpy(self.vocabulary.ids(words)), torch.from_numpy(letters)
