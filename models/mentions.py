"""Finds where posts mention their topics, and gives each post's words with those marked."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..core.matcher import Matcher
from ..core.query import any_of, plain
from .runs import Ints
from .targets import MARK, marked_words
from .text_batch import TextBatch


class Marked(NamedTuple):
    """The pairs of post and query, in one language, whose words have something to mark."""

    language: str
    # Their places among all of the pairs.
    pairs: Ints
    # The distinct marked sentences, and which of them each pair has.
    sentences: list[list[str]]
    which: Ints


def marked(texts: TextBatch, matcher: Matcher, rows: Ints, queries: Ints) -> Iterator[Marked]:
    """Mark each query's words in the nearest words of the post in `rows` beside it."""
    width = queries.max(initial=0) + 1
    distinct, which = np.unique(texts.spoken[rows] * width + queries, return_inverse=True)
    found: defaultdict[str, dict[int, list[str]]] = defaultdict(dict)
    for number, pair in enumerate(distinct.tolist()):
        row, query = divmod(pair, int(width))
        written = texts.texts[row]
        folded = plain(written)
        mentions = matcher.spans(folded, query, written)
        # A mention inside a link is lost with the link.
        if mentions and MARK in (sentence := marked_words(folded, mentions)):
            found[texts.languages[row]][number] = sentence
    for language, sentences in found.items():
        numbers = np.array(list(sentences))
        pairs = np.flatnonzero(np.isin(which, numbers))
        yield Marked(language, pairs, list(sentences.values()), numbers.searchsorted(which[pairs]))


def target_queries(targets: Sequence[str]) -> tuple[Matcher, Ints, Ints]:
    """A matcher of these words or phrases, the rows that have one, and each one's query."""
    rows = [row for row, target in enumerate(targets) if target.strip()]
    numbers: dict[str, int] = {}
    queries = [numbers.setdefault(targets[row], len(numbers)) for row in rows]
    matcher = Matcher([any_of([target]) for target in numbers])
    return matcher, np.array(rows, np.int64), np.array(queries, np.int64)
