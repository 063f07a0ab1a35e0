"""Vectors for a corpus's words from a pretrained transformer, for when the text is little."""

from ...core.errors import MoodvaneError
from .corpus import EmbeddingCorpus
from .pretrained_vectors import input_vectors, narrowed
from .vectors import WordVectors
from .word2vec import Options


def from_transformer(corpus: EmbeddingCorpus, options: Options, name: str) -> WordVectors:
    words = list(corpus.common(options.min_count))
    try:
        return WordVectors(words, narrowed(input_vectors(words, name), options.width))
    except (OSError, ValueError) as error:
        raise MoodvaneError(f"the transformer {name} could not be loaded: {error}") from error
