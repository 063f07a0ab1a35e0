"""A new network's words: which it knows, and the vectors that they start from."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from ...core.errors import MoodvaneError
from .. import model_folder
from ..embeddings.vectors import WordVectors, read_vectors
from ..manifest import Manifest
from ..model import Model
from ..networks import ARCHITECTURES
from ..tokenize import words
from ..vocabulary import Vocabulary, splittable
from .network import MAX_VOCABULARY, Network
from .sentences import Sentences

# A rarer word is not worth a vector that must be learnt from nothing.
LEAST_COUNT = 2
LEAST_COUNT_UNSPLIT = 8
# The standard deviation that given vectors are scaled to.
SPREAD = 0.3


def read_embeddings(name: str) -> WordVectors:
    """A file of word vectors, or the word table of a model: a folder, `en` or `zh`."""
    if Path(name).is_file():
        return read_vectors(Path(name))
    if not (folder := model_folder(name)).is_dir():
        raise MoodvaneError(f"--embeddings {name} is no file of word vectors and no model")
    model = Model(folder)
    return WordVectors(list(model.vocabulary.known), model.table[1:, : model.manifest.word_width])


def joined(tables: Sequence[WordVectors]) -> WordVectors:
    """Several embeddings side by side. Where one lacks a word, its part is zero."""
    if len(tables) == 1:
        return tables[0]
    known = list(dict.fromkeys(word for table in tables for word in table.words))
    parts = [np.zeros((len(known), table.width), np.float32) for table in tables]
    for part, table in zip(parts, tables, strict=True):
        found = {row: v for row, word in enumerate(known) if (v := table.get(word)) is not None}
        part[list(found)] = _scaled(list(found.values()), table)
    return WordVectors(known, np.hstack(parts))


def new_network(
    manifest: Manifest, sentences: Sentences, vectors: WordVectors | None
) -> tuple[Network, Sentences]:
    """A network that knows these sentences' words, and the sentences as it reads them."""
    architecture = ARCHITECTURES[manifest.arch]
    manifest.word_width = vectors.width if vectors else architecture.word_width
    if architecture.splits_unknown:
        manifest.splits_unknown = True
        sentences = split_unknown(sentences, Vocabulary(_whole_words(sentences, vectors)))
    common = set(sentences.commonest(MAX_VOCABULARY, LEAST_COUNT))
    known = sentences.commonest(MAX_VOCABULARY, 1)
    given = {
        word: vector for word in known if vectors and (vector := vectors.get(word)) is not None
    }
    known = [word for word in known if word in common or word in given]
    network = Network.for_words(manifest, sentences, known)
    if vectors:
        if not given:
            raise MoodvaneError("the embeddings have none of the posts' words: another language?")
        table = network.words.table.weight
        table.data[network.vocabulary.ids(list(given))] = _scaled(list(given.values()), vectors)
        table.requires_grad = architecture.tunes_vectors
    return network, sentences


def split_unknown(sentences: Sentences, vocabulary: Vocabulary) -> Sentences:
    return Sentences.of(vocabulary.pieces(sentences[row]) for row in range(len(sentences)))


def add_unseen_words(network: Network, vectors: WordVectors) -> None:
    """After training, so that no step has to carry the rows of words that no post has."""
    known = network.vocabulary.known
    candidates = Sentences.of([vectors.words]).commonest(len(vectors.words), 1)
    unknown = network.vocabulary.ids(candidates) == 0
    # Phrases and the like can never come out of `words`.
    usable = (w for w, new in zip(candidates, unknown, strict=True) if new and words(w) == [w])
    if more := list(islice(usable, MAX_VOCABULARY - len(known))):
        rows = _scaled(vectors.matrix[[vectors.rows[word] for word in more]], vectors)
        table = torch.cat([network.words.table.weight.data.cpu(), rows])
        network.words.table = torch.nn.Embedding.from_pretrained(table)
        network.vocabulary = Vocabulary([*known, *more])


def _whole_words(sentences: Sentences, vectors: WordVectors | None) -> list[str]:
    """The words that keep a vector of their own. With vectors of characters only, none do."""
    common = sentences.commonest(MAX_VOCABULARY, LEAST_COUNT_UNSPLIT)
    if vectors is None:
        return common
    if vectors.strokes:
        return sentences.types
    if not any(map(splittable, vectors.words)):
        return []
    return common + [word for word in sentences.types if word in vectors.rows]


def _scaled(rows: Sequence[np.ndarray] | np.ndarray, vectors: WordVectors) -> torch.Tensor:
    """Centred and scaled by the commonest words, so that one learning rate suits every file."""
    common = vectors.matrix[:5000]
    centre = common.mean(axis=0)
    return torch.from_numpy((np.array(rows) - centre) * SPREAD / ((common - centre).std() + 1e-9))
