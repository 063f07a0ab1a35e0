"""Many cut texts, held as numbers."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

# Kept out of vocabularies, which are published: pieces of links, and phone or order numbers.
_PRIVATE = re.compile(r"http|www|\d{5}")


@dataclass
class Sentences:
    """Ragged rows: `tokens` index `types`, and row i is tokens[starts[i] : starts[i + 1]]."""

    types: list[str]
    tokens: NDArray[np.int32]
    starts: NDArray[np.int64]

    @classmethod
    def of(cls, sentences: Iterable[list[str]]) -> "Sentences":
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        tokens, starts = array("i"), array("q", [0])
        for sentence in sentences:
            tokens.extend(map(numbers.__getitem__, sentence))
            starts.append(len(tokens))
        return cls(list(numbers), np.array(tokens, np.int32), np.array(starts, np.int64))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, row: int) -> list[str]:
        return [self.types[token] for token in self.tokens[self.starts[row] : self.starts[row + 1]]]

    def sample(self, most: int = 500) -> list[list[str]]:
        return [self[row] for row in range(0, len(self), -(-len(self) // most))]

    def commonest(self, most: int, least_count: int) -> list[str]:
        counts = np.bincount(self.tokens, minlength=len(self.types))
        ranked = np.argsort(-counts, kind="stable")[: (counts >= least_count).sum()]
        return [word for index in ranked if not _PRIVATE.search(word := self.types[index])][:most]

    def alphabet(self, most: int = 6000) -> str:
        letters = Counter(letter for word in self.types for letter in word)
        return "".join(sorted(letter for letter, _ in letters.most_common(most)))
