"""One language's model as it is served: a folder of tables and ONNX graphs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..core.errors import MoodvaneError
from ..core.history import ENTRY_WORDS
from ..core.post import LABELS
from .graph import Graph
from .manifest import read_manifest
from .regression import class_logits
from .vocabulary import UNKNOWN, Vocabulary, spell

Floats = NDArray[np.float32]

# Few enough for a run's vectors to stay in the processor's cache.
WORDS_A_RUN = 2048
CONTEXTS_A_RUN = 64


@dataclass
class LocalOutput:
    """What the local network makes of sentences, a row each."""

    logits: Floats
    # The rarest words that can be keywords, padded with 0: what later posts see of this one.
    words: NDArray[np.uint16]


def softmax(logits: Floats) -> Floats:
    odds: Floats = np.exp(logits - logits.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


class Model:
    """Its parts load on first use, so that one language doesn't wait for the other."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest = read_manifest(folder)
        for name in ("vocabulary.txt", "words.npz", "local.onnx"):
            if not (folder / name).is_file():
                raise MoodvaneError(f"the model in {folder} is incomplete: it has no {name}")
        self.tag = int(self.manifest.id[:8], 16)
        self.has_context = (folder / "context.onnx").exists()

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary.read(self.folder)

    @cached_property
    def table(self) -> Floats:
        with np.load(self.folder / "words.npz") as stored:
            return stored["rows"] * stored["scales"]  # type: ignore[no-any-return]

    @cached_property
    def idf(self) -> Floats:
        path = self.folder / "keywords.npy"
        return np.load(path) if path.exists() else np.zeros(1, np.float32)

    @cached_property
    def _local(self) -> Graph:
        return Graph(self.folder / "local.onnx")

    @cached_property
    def _spelling(self) -> Graph:
        return Graph(self.folder / "spelling.onnx")

    @cached_property
    def _context(self) -> Graph:
        return Graph(self.folder / "context.onnx")

    def forward(self, sentences: Sequence[Sequence[str]]) -> LocalOutput:
        """Run the local network on sentences of one word or more."""
        if self.manifest.splits_unknown:
            sentences = list(map(self.vocabulary.pieces, sentences))
        lengths = np.fromiter(map(len, sentences), np.int64, len(sentences))
        order = np.argsort(lengths, kind="stable")
        given_starts, lengths = lengths.cumsum() - lengths, lengths[order]
        starts = np.concatenate([[0], lengths.cumsum()])
        # Looked up in the order given, which is their order in memory, and only then sorted.
        words = list(chain.from_iterable(sentences))
        places = np.repeat(given_starts[order] - starts[:-1], lengths) + np.arange(len(words))
        ids = self.vocabulary.ids(words)[places]
        unknown = np.flatnonzero(ids == UNKNOWN)
        spelled = self._spell([words[place] for place in places[unknown].tolist()])
        keywords = np.where(ids < len(self.idf), ids, 0).astype(np.uint16)

        # Sentences of one length run together, so nothing is padded.
        new_run = np.diff(lengths, prepend=0) | np.diff(starts[:-1] // WORDS_A_RUN, prepend=0)
        firsts = np.append(np.flatnonzero(new_run), len(order))
        bounds = np.stack([firsts, starts[firsts], np.searchsorted(unknown, starts[firsts])], 1)
        outputs = []
        kept = np.zeros((len(order), ENTRY_WORDS), np.uint16)
        for (row, start, new), (last, end, last_new) in pairwise(bounds.tolist()):
            vectors = self.table.take(ids[start:end], axis=0)
            vectors[unknown[new:last_new] - start] = spelled[new:last_new]
            outputs.append(self._local(vectors.reshape(last - row, -1, vectors.shape[1])))
            rarest = np.sort(keywords[start:end].reshape(last - row, -1))[:, -ENTRY_WORDS:]
            kept[row:last, : rarest.shape[1]] = rarest
        back = np.argsort(order)
        return LocalOutput(np.concatenate(outputs)[back], kept[back])

    def _spell(self, words: list[str]) -> Floats:
        if not (words and self.manifest.alphabet):
            return np.broadcast_to(self.table[UNKNOWN], (len(words), self.table.shape[1]))
        return self._spelling(spell(words, self.manifest.alphabet, self.manifest.word_length))

    def in_context(self, logits: Floats, summaries: Floats, keywords: NDArray[np.int32]) -> Floats:
        """The logits once the contexts have had their say."""
        inputs = (logits, summaries, keywords)
        return np.concatenate(
            [
                self._context(*(rows[start : start + CONTEXTS_A_RUN] for rows in inputs))
                for start in range(0, len(logits), CONTEXTS_A_RUN)
            ]
        )

    def score(self, logits: Floats) -> Floats:
        """From -1 to 1. A classifier's is its probability of positive less that of negative."""
        if self.manifest.regression:
            return logits[:, 0].clip(-1, 1)
        return self.sentiment(logits) @ np.array([-1, 0, 1], np.float32)

    def sentiment(self, logits: Floats) -> Floats:
        """Probabilities in the order of LABELS. A class that the model lacks gets none."""
        if self.manifest.regression:
            return softmax(class_logits(self.score(logits)))
        if self.manifest.labels == list(LABELS):
            return softmax(logits)
        probabilities = np.zeros((len(logits), len(LABELS)), np.float32)
        probabilities[:, [LABELS.index(name) for name in self.manifest.labels]] = softmax(logits)
        return probabilities
