"""cw2vec (Cao et al. 2018): a word's stroke n-grams predict the words around it.

gensim's FastText cuts n-grams from spelling only, and sums them again for every neighbour. With
some sixty n-grams a word, this loop sums them once for the whole window.
"""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import numpy as np
from numba import njit
from numpy.typing import NDArray

from .corpus import EmbeddingCorpus
from .strokes import stroke_ngrams
from .vectors import Floats, StrokeVectors, WordVectors
from .word2vec import NEGATIVES, SAMPLE, Options

Ints = NDArray[np.integer]

MAX_NGRAMS = 200_000
LEARNING_RATE = 0.05
CHUNK = 20_000  # words that a thread trains on at one learning rate
NOISE_SIZE = 2_000_000
END = -1  # of a text


def cw2vec(corpus: EmbeddingCorpus, options: Options, table: dict[str, str]) -> WordVectors:
    counts = corpus.common(options.min_count)
    ids = {word: row for row, word in enumerate(counts)}
    ngrams, parts = _parts(list(counts), table)
    starts = np.cumsum([0, *map(len, parts)], dtype=np.int32)
    rows = np.concatenate(parts)
    texts = ([*(ids[word] for word in text if word in ids), END] for text in corpus)
    tokens = np.fromiter(chain.from_iterable(texts), np.int32)

    random = np.random.default_rng(options.seed)
    shares = np.array(list(counts.values())) / sum(counts.values())
    # word2vec's subsampling. The last place is END's.
    keep = np.append(np.sqrt(SAMPLE / shares) + SAMPLE / shares, 1)
    noise = random.choice(len(ids), NOISE_SIZE, p=shares**0.75 / (shares**0.75).sum())
    inputs = random.random((len(ids) + len(ngrams), options.width), np.float32)
    inputs = (inputs - np.float32(0.5)) / np.float32(options.width)
    outputs = np.zeros((len(ids), options.width), np.float32)

    chunks = np.array_split(tokens, len(tokens) // CHUNK + 1)
    order = np.concatenate([random.permutation(len(chunks)) for _ in range(options.epochs)])

    def train_chunk(step: int) -> None:
        chunk, dice = chunks[order[step]], np.random.default_rng([options.seed, step])
        chunk = chunk[dice.random(len(chunk)) < keep[chunk]]
        reaches = dice.integers(1, options.window + 1, len(chunk))
        rate = LEARNING_RATE * (1 - step / len(order))
        first_noise = int(dice.integers(NOISE_SIZE))
        _descend(chunk, reaches, starts, rows, inputs, outputs, noise, first_noise, rate)

    # As in word2vec, threads share the tables without locks.
    with ThreadPoolExecutor(options.threads) as pool:
        list(pool.map(train_chunk, range(len(order))))
    matrix = np.stack([inputs[part].mean(axis=0) for part in parts])
    strokes = StrokeVectors(table, WordVectors(ngrams, inputs[len(ids) :]))
    return WordVectors(list(counts), matrix, strokes)


def _parts(words: list[str], table: dict[str, str]) -> tuple[list[str], list[Ints]]:
    """The n-grams that most words share, and the rows of the input table that make up each word.

    A word has a row of its own too, which is all that an emoji or a Latin word has.
    """
    uses = Counter(chain.from_iterable(stroke_ngrams(word, table) for word in words))
    rows = {ngram: row for row, (ngram, _) in enumerate(uses.most_common(MAX_NGRAMS), len(words))}
    parts: list[Ints] = [
        np.array([own, *(rows[run] for run in stroke_ngrams(word, table) if run in rows)], np.int32)
        for own, word in enumerate(words)
    ]
    return list(rows), parts


@njit(nogil=True, fastmath=True, cache=True)
def _descend(
    tokens: Ints,
    reaches: Ints,
    starts: Ints,
    rows: Ints,
    inputs: Floats,
    outputs: Floats,
    noise: Ints,
    next_noise: int,
    rate: float,
) -> None:
    """One step of negative sampling for each token, against its neighbours within reach."""
    word = np.empty(inputs.shape[1], np.float32)
    change = np.empty_like(word)
    for centre, token in enumerate(tokens):
        if token == END:
            continue
        parts = rows[starts[token] : starts[token + 1]]
        word[:] = 0
        change[:] = 0
        for row in parts:
            _add(word, inputs[row], 1 / len(parts))
        for side in (-1, 1):
            for distance in range(1, reaches[centre] + 1):
                place = centre + side * distance
                if not 0 <= place < len(tokens) or tokens[place] == END:
                    break
                _contrast(word, change, outputs[tokens[place]], 1, rate)
                for _ in range(NEGATIVES):
                    next_noise = (next_noise + 1) % len(noise)
                    if noise[next_noise] != tokens[place]:
                        _contrast(word, change, outputs[noise[next_noise]], 0, rate)
        for row in parts:
            _add(inputs[row], change, 1)


@njit(inline="always")
def _contrast(word: Floats, change: Floats, context: Floats, truth: int, rate: float) -> None:
    """Moves the context now, and adds the word's move to `change`."""
    similarity = np.float32(0)
    for column in range(len(word)):
        similarity += word[column] * context[column]
    step = rate * (truth - 1 / (1 + np.exp(-min(max(float(similarity), -20.0), 20.0))))
    _add(change, context, step)
    _add(context, word, step)


@njit(inline="always")
def _add(total: Floats, vector: Floats, weight: float) -> None:
    for column in range(len(total)):
        total[column] += np.float32(weight) * vector[column]
