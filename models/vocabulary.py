"""Words and letters as the numbers that a network reads."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import repeat
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..core.text import HAN

UNKNOWN = 0

splittable = re.compile(f"[{HAN}]{{2,}}").fullmatch


class Vocabulary:
    """Known words, commonest first. Id 0 stands for every other word."""

    def __init__(self, known: Sequence[str]) -> None:
        self.known = known
        self._ids = dict(zip(known, range(1, len(known) + 1), strict=True))

    @classmethod
    def read(cls, folder: Path) -> "Vocabulary":
        return cls((folder / "vocabulary.txt").read_text(encoding="utf-8").split())

    def write(self, folder: Path) -> None:
        (folder / "vocabulary.txt").write_bytes("\n".join(self.known).encode())

    def __len__(self) -> int:
        return len(self.known) + 1

    def ids(self, words: Sequence[str]) -> NDArray[np.int64]:
        return np.fromiter(map(self._ids.get, words, repeat(UNKNOWN)), np.int64, len(words))

    def pieces(self, words: Sequence[str]) -> list[str]:
        """The words, with each unknown Chinese one taken apart into its characters."""
        return [
            piece
            for word in words
            for piece in ((word,) if word in self._ids or not splittable(word) else word)
        ]


class StoredWords:
    """The words of a network's folder and their vectors, which load on first use."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary.read(self.folder)

    @cached_property
    def table(self) -> NDArray[np.float32]:
        return read_table(self.folder / "words.npz")


def read_table(path: Path) -> NDArray[np.float32]:
    """Word vectors by id. They are stored in 8 bits, with a scale for each word."""
    with np.load(path) as stored:
        return stored["rows"] * stored["scales"]  # type: ignore[no-any-return]


def write_table(path: Path, table: NDArray[np.float32]) -> None:
    scales = np.abs(table).max(axis=1, keepdims=True).clip(min=1e-8) / 127
    np.savez(path, rows=np.rint(table / scales).astype(np.int8), scales=scales)


def spell(words: Sequence[str], alphabet: str, length: int) -> NDArray[np.int64]:
    """Letter ids [words, length]: 0 pads, 1 is outside the alphabet, and the rest are in it."""
    codes = np.array(words, dtype=f"<U{length}").view("<u4").reshape(-1, length)
    known = np.frombuffer(alphabet.encode("utf-32-le"), "<u4")
    place = np.searchsorted(known, codes).clip(max=len(known) - 1)
    return np.where(known[place] == codes, place + 2, codes > 0)
