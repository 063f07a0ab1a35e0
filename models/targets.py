"""How a network is shown its target: a mark stands for each mention, and every word knows how
far it is from the nearest mark. The name itself is hidden, so no opinion of it can be learnt."""

from collections.abc import Iterable, Sequence
from itertools import repeat

import numpy as np

from .runs import Ints
from .tokenize import words

# A control character, which is cut as a word of its own and keeps an ASCII text ASCII.
MARK = "\x7f"
# How many letters before the first mention are read, so that the limit on words can't lose it.
LEAD_IN = 240
# Distances are told apart up to this many words, and this many ends of clauses, on each side.
FARTHEST_WORD, FARTHEST_CLAUSE = 15, 3
POSITIONS = (2 * FARTHEST_WORD + 1, 2 * FARTHEST_CLAUSE + 1)

_IS_MARK, _ENDS_CLAUSE = 1, 2
_ROLES = {MARK: _IS_MARK} | dict.fromkeys(
    [*",;:.!?。|", "..", "...", "!!", "!!!", "??", "but", "while", "但", "但是", "不过"],
    _ENDS_CLAUSE,
)


def marked_words(folded: str, mentions: Iterable[tuple[int, int]]) -> list[str]:
    """The words of a folded text, with one mark in place of each mention's letters."""
    parts: list[str] = []
    done = 0
    for start, end in sorted(mentions):
        between = folded[done:start]
        # The words of "Acme Air" are one mention, even if a query asks for them one by one.
        if not parts or between.strip():
            parts += [between if parts else between[-LEAD_IN:], MARK]
        done = max(done, end)
    return words("".join(parts) + folded[done:])


def roles(words: Sequence[str]) -> Ints:
    """For each word, whether it is a mark, the end of a clause, or neither."""
    return np.fromiter(map(_ROLES.get, words, repeat(0)), np.int64, len(words))


def positions(word_roles: Ints, lengths: Ints) -> Ints:
    """Each word's distance from its sentence's nearest mark, in words and in ends of clauses.

    The sentences lie end to end, and each has a mark. "bad , love MARK !" has the distances
    -3 -2 -1 0 1 and -1 0 0 0 1. They are returned as [words, 2], shifted to count from 0.
    """
    at, sentence = np.arange(len(word_roles)), np.arange(len(lengths)).repeat(lengths)
    marks = np.flatnonzero(word_roles == _IS_MARK)
    following = np.searchsorted(marks, at)
    before, after = marks.take(following - 1, mode="clip"), marks.take(following, mode="clip")
    after_is_nearer = (after - at < at - before) | (sentence[before] != sentence)
    nearest = np.where(after_is_nearer & (sentence[after] == sentence), after, before)
    clause = (word_roles == _ENDS_CLAUSE).cumsum()
    limits = np.array([FARTHEST_WORD, FARTHEST_CLAUSE])
    distances = np.stack([at - nearest, clause - clause[nearest]], axis=1)
    return distances.clip(-limits, limits) + limits  # type: ignore[no-any-return]
