"""The words that more posts use now than before."""

from collections import Counter
from collections.abc import Iterable
from math import log
from pathlib import Path

from ..models.tokenize import words

LEAST_POSTS = 3
# Terms that rose by less than chance would give are left out: this is about three deviations.
LEAST_GAIN = 4.0

_COMMON = frozenset(Path(__file__).with_name("common_words.txt").read_text("utf-8").split())


def rising_terms(now: Iterable[str], before: Iterable[str], n: int) -> list[tuple[str, int, int]]:
    """Up to n of (term, posts now, posts before), by Dunning's log-likelihood ratio.

    With nothing before, they are the most used terms.
    """
    (recent, recent_size), (earlier, earlier_size) = _count(now), _count(before)
    gains = {}
    for term, posts in recent.items():
        if posts < LEAST_POSTS or term in _COMMON or not _is_word(term):
            continue
        if not earlier_size:
            gains[term] = float(posts)
        elif posts * earlier_size > earlier[term] * recent_size:
            gain = _likelihood(posts, recent_size) + _likelihood(earlier[term], earlier_size)
            gain -= _likelihood(posts + earlier[term], recent_size + earlier_size)
            if gain >= LEAST_GAIN:
                gains[term] = gain
    ranked = sorted(gains, key=lambda term: (-gains[term], term))
    return [(term, recent[term], earlier[term]) for term in ranked[:n]]


def _count(texts: Iterable[str]) -> tuple[Counter[str], int]:
    distinct = [set(words(text)) for text in texts]
    return Counter(term for terms in distinct for term in terms), len(distinct)


def _is_word(term: str) -> bool:
    return len(term) > 1 and term.isalnum() and not term.isdigit()


def _likelihood(hits: int, size: int) -> float:
    return sum(part * log(part / size) for part in (hits, size - hits) if part)
