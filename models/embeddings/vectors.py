"""Word vectors in word2vec format, and a vector for a word that the file lacks."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from gensim.models import KeyedVectors
from gensim.utils import open as open_compressed
from numpy.typing import NDArray

from ...core.errors import MoodvaneError
from ...core.text import HAN, fold
from .strokes import stroke_ngrams

Floats = NDArray[np.float32]

STROKES_VERSION = 1
_HAN = re.compile(f"[{HAN}]")


@dataclass
class WordVectors:
    words: list[str]
    matrix: Floats  # [words, width]
    strokes: "StrokeVectors | None" = None

    @property
    def width(self) -> int:
        return int(self.matrix.shape[1])

    @cached_property
    def rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def mean(self, words: list[str]) -> Floats | None:
        """The mean vector of those words that are in the table."""
        rows = [self.rows[word] for word in words if word in self.rows]
        return self.matrix[rows].mean(axis=0) if rows else None

    def get(self, word: str) -> Floats | None:
        """A word's vector. An unseen one is built from its strokes, or else its characters."""
        if word in self.rows:
            return self.mean([word])
        if self.strokes:
            return self.strokes.ngrams.mean(stroke_ngrams(word, self.strokes.table))
        return self.mean(_HAN.findall(word))


@dataclass
class StrokeVectors:
    """What cw2vec needs for unseen words. It is kept in a second file, beside the words'."""

    table: dict[str, str]
    ngrams: WordVectors


def write_vectors(vectors: WordVectors, path: Path) -> None:
    """Writes word2vec's text format, or its binary one if the name has `.bin`."""
    keyed = KeyedVectors(vectors.width)
    keyed.add_vectors(vectors.words, vectors.matrix)
    keyed.allocate_vecattrs(["count"], [int])  # equal counts keep our order
    keyed.save_word2vec_format(str(path), binary=".bin" in path.suffixes)
    _strokes_path(path).unlink(missing_ok=True)
    if strokes := vectors.strokes:
        np.savez_compressed(
            _strokes_path(path),
            version=STROKES_VERSION,
            table=list(strokes.table.items()),
            ngrams=strokes.ngrams.words,
            matrix=strokes.ngrams.matrix.astype(np.float16),
        )


def read_vectors(path: Path) -> WordVectors:
    """Reads word2vec's two formats or GloVe's. Words are folded as the models fold them."""
    try:
        with open_compressed(str(path.absolute()), "rb") as file:
            has_header = re.fullmatch(rb"\d+ \d+\s*", file.readline(100))
        keyed = KeyedVectors.load_word2vec_format(
            str(path.absolute()),
            binary=".bin" in path.suffixes,
            no_header=not has_header,
            unicode_errors="replace",
        )
        if not keyed.vectors.size or not np.isfinite(keyed.vectors).all():
            raise ValueError("no usable numbers")
    except (ValueError, EOFError, TypeError, NotImplementedError, MemoryError) as error:
        raise MoodvaneError(
            f"{path} is not a whole file of word vectors: it must be word2vec or GloVe text, "
            "or binary word2vec with a name that ends in .bin"
        ) from error
    # These files list common words first, so of "Apple" and "apple" the commoner is kept.
    rows: dict[str, int] = {}
    for word, row in keyed.key_to_index.items():
        rows.setdefault(fold(word), row)
    return WordVectors(list(rows), keyed.vectors[list(rows.values())], _read_strokes(path))


def _strokes_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.strokes.npz")


def _read_strokes(vectors_path: Path) -> StrokeVectors | None:
    path = _strokes_path(vectors_path)
    if not path.exists():
        return None
    try:
        with np.load(path) as stored:
            if stored["version"] != STROKES_VERSION:
                raise ValueError("another version")
            ngrams = WordVectors(stored["ngrams"].tolist(), stored["matrix"].astype(np.float32))
            return StrokeVectors(dict(stored["table"].tolist()), ngrams)
    except (ValueError, KeyError, EOFError, BadZipFile) as error:
        raise MoodvaneError(
            f"{path} is damaged or from another version: run `moodvane embed` again"
        ) from error
