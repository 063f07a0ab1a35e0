"""One language's model as it is served: a folder of tables and ONNX graphs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..core.errors import MoodvaneError
from ..core.history import ENTRY_WORDS
from ..core.post import LABELS
from .graph import Graph
from .heads import OUTPUTS, Heads
from .manifest import read_manifest
from .probabilities import Floats, softmax
from .regression import class_logits
from .runs import Runs
from .toward import TowardModel
from .vocabulary import UNKNOWN, StoredWords, spell

CONTEXTS_A_RUN = 64


@dataclass
class LocalOutput:
    """What the local network makes of sentences, a row each."""

    logits: Floats
    # The rarest words that can be keywords, padded with 0: what later posts see of this one.
    words: NDArray[np.uint16]
    # The logits of emotion and genre, NaN from a model that has no heads for them.
    heads: Floats


class Model(StoredWords):
    """Its parts load on first use, so that one language doesn't wait for the other."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.manifest = read_manifest(folder)
        for name in ("vocabulary.txt", "words.npz", "local.onnx"):
            if not (folder / name).is_file():
                raise MoodvaneError(f"the model in {folder} is incomplete: it has no {name}")
        # What history entries know this model by.
        self.tag = int(self.manifest.id[4:8], 16)
        self.has_context = (folder / "context.onnx").exists()
        self.heads = Heads(folder) if (folder / "heads.onnx").exists() else None
        has_toward = (folder / "toward" / "toward.onnx").exists()
        self.toward = TowardModel(folder / "toward") if has_toward else None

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
        """Run the local network and its heads on sentences of one word or more."""
        if self.manifest.splits_unknown:
            sentences = list(map(self.vocabulary.pieces, sentences))
        runs, logits, heads, keywords = Runs(sentences), [], [], []
        for ids, outputs in self._run(runs):
            logits.append(outputs[-1])
            if self.heads:
                heads.append(self.heads(outputs[0], ids))
            rarest = np.sort(ids * (ids < len(self.idf)))[:, -ENTRY_WORDS:]
            keywords.append(np.zeros((len(ids), ENTRY_WORDS), np.uint16))
            keywords[-1][:, : rarest.shape[1]] = rarest
        heads = heads or [np.full((len(sentences), OUTPUTS), np.nan, np.float32)]
        return LocalOutput(runs.joined(logits), runs.joined(keywords), runs.joined(heads))

    def features(self, sentences: Sequence[Sequence[str]]) -> Floats:
        """The local network's pooled features, which the heads are trained on."""
        runs = Runs(sentences)
        return runs.joined([outputs[0] for _, outputs in self._run(runs)])

    def _run(self, runs: Runs) -> Iterator[tuple[NDArray[np.int64], list[Floats]]]:
        """Each run's word ids, and the outputs of the local graph."""
        # Looked up in the order given, which is their order in memory, and only then sorted.
        ids = self.vocabulary.ids(runs.words)[runs.places]
        unknown = np.flatnonzero(ids == UNKNOWN)
        spelled = self._spell([runs.words[place] for place in runs.places[unknown].tolist()])
        for count, run in runs:
            vectors = self.table.take(ids[run], axis=0)
            within = slice(*unknown.searchsorted((run.start, run.stop)))
            vectors[unknown[within] - run.start] = spelled[within]
            inputs = vectors.reshape(count, -1, vectors.shape[1])
            yield ids[run].reshape(count, -1), self._local.outputs(inputs)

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
