"""Training the toward network, and writing it into a model folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ...core.history import probabilities_of
from ...core.post import Post
from ..device import best_device
from ..mentions import marked, target_queries
from ..model import Model
from ..networks import Schedule
from ..networks.toward_cnn import WORD_WIDTH, TowardCnn
from ..probabilities import Floats
from ..runs import Ints
from ..targets import positions, roles
from ..text_batch import TextBatch
from ..toward import TowardModel, mood_logits
from ..vocabulary import Vocabulary, write_table
from .batches import padded, predict, word_vectors
from .export import quantise, write_graph
from .fit import Rows, cross_entropy, fit
from .sentences import Sentences


@dataclass
class MarkedPosts:
    """The posts that name their target: their marked words, their mood, and their given rows."""

    sentences: list[list[str]]
    mood: Floats
    rows: Ints

    @classmethod
    def of(cls, model: Model, posts: Sequence[Post], targets: Sequence[str]) -> "MarkedPosts":
        texts = TextBatch(posts, {model.manifest.language: model})
        matcher, rows, queries = target_queries(targets)
        for language, pairs, sentences, which in marked(texts, matcher, rows, queries):
            if language == model.manifest.language:
                mood = probabilities_of(texts.entries[texts.spoken[rows[pairs]]])
                return cls([sentences[row] for row in which], mood, rows[pairs])
        return cls([], np.empty((0, 3), np.float32), rows[:0])


class TowardNetwork(nn.Module):
    def __init__(self, vocabulary: Vocabulary, table: nn.Module) -> None:
        super().__init__()
        self.vocabulary, self.table, self.body = vocabulary, table, TowardCnn()

    @classmethod
    def restore(cls, model: TowardModel) -> "TowardNetwork":
        table = nn.Embedding.from_pretrained(torch.from_numpy(model.table.copy()), freeze=False)
        network = cls(model.vocabulary, table)
        with np.load(model.folder / "weights.npz") as stored:
            network.body.load_state_dict({name: torch.from_numpy(stored[name]) for name in stored})
        return network

    @torch.no_grad()
    def export(self, folder: Path, samples: Sequence[list[str]]) -> None:
        """Write it as `folder`. `samples` are typical marked sentences, for the 8-bit scales."""
        self.cpu().eval()
        folder.mkdir(parents=True, exist_ok=True)
        self.vocabulary.write(folder)
        table = self.table(torch.arange(len(self.vocabulary)))
        write_table(folder / "words.npz", table.numpy())
        np.savez(
            folder / "weights.npz", **{n: w.numpy() for n, w in self.body.state_dict().items()}
        )
        feeds = [
            {
                "vectors": table[self.vocabulary.ids(words)][None],
                "positions": torch.from_numpy(positions(roles(words), np.array([len(words)])))[
                    None
                ],
            }
            for words in samples
        ]
        example = {
            "vectors": torch.zeros(2, 9, WORD_WIDTH),
            "positions": torch.zeros(2, 9, 2).long(),
        }
        write_graph(self.body, example, folder / "toward.onnx", ragged=example)
        quantise(folder / "toward.onnx", feeds)


class TowardBatches:
    """Padded batches of marked posts."""

    def __init__(self, network: TowardNetwork, posts: MarkedPosts) -> None:
        self.network = network.to(device := best_device())
        self._sentences = sentences = Sentences.of(posts.sentences)
        self.lengths = np.diff(sentences.starts)
        self._ids = network.vocabulary.ids(sentences.types)[sentences.tokens]
        self._positions = positions(roles(sentences.types)[sentences.tokens], self.lengths)
        self._mood = torch.from_numpy(mood_logits(posts.mood)).to(device)

    def outputs(self, rows: Rows) -> Tensor:
        """The logits toward each row's target."""
        places, mask = padded(self._sentences.starts, rows)
        ids, where, real = (
            torch.from_numpy(values).to(self._mood.device)
            for values in (self._ids[places], self._positions[places], mask)
        )
        with torch.autocast(ids.device.type, torch.bfloat16):
            vectors = word_vectors(self.network.table, ids, forget=0.06, dropout=0.12)
            outputs = self.network.body(vectors, where, real)
        return outputs[:, :-1] + outputs[:, -1:] * self._mood[rows]  # type: ignore[no-any-return]

    def predict(self, rows: Rows) -> Tensor:
        return predict(self.network, self.outputs, rows, self.lengths)


def fit_toward(
    network: TowardNetwork,
    posts: MarkedPosts,
    wanted: Floats,
    schedule: Schedule,
    checkpoint: Path | None = None,
    seed: int = 0,
) -> None:
    """`wanted` has each marked post's probabilities, times its weight."""
    batches, targets = TowardBatches(network, posts), torch.from_numpy(wanted).to(best_device())

    def loss(rows: Rows) -> Tensor:
        return cross_entropy(batches.outputs(rows), targets[rows])

    fit(network, loss, np.arange(len(wanted)), batches.lengths, schedule, checkpoint, seed)
