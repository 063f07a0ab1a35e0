"""Skip-gram and CBOW (Mikolov et al. 2013), by gensim, and the options that all methods share."""

import os
from dataclasses import dataclass

from gensim.models import Word2Vec

from .corpus import EmbeddingCorpus
from .vectors import WordVectors

NEGATIVES = 5
# Words above this share of the text are skipped now and then.
SAMPLE = 1e-3


@dataclass(frozen=True)
class Options:
    width: int = 100
    window: int = 5
    min_count: int = 3
    epochs: int = 5
    threads: int = os.cpu_count() or 1
    seed: int = 1


def word2vec(corpus: EmbeddingCorpus, options: Options, *, cbow: bool = False) -> WordVectors:
    model = Word2Vec(
        sg=not cbow,
        vector_size=options.width,
        window=options.window,
        min_count=options.min_count,
        negative=NEGATIVES,
        sample=SAMPLE,
        workers=options.threads,
        seed=options.seed,
    )
    model.build_vocab_from_freq(corpus.common(options.min_count))
    model.train(
        corpus_file=str(corpus.path), total_words=corpus.counts.total(), epochs=options.epochs
    )
    return WordVectors(model.wv.index_to_key, model.wv.vectors)
