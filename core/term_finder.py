"""Finds where words, phrases and hashtags stand in a folded text."""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence

from ahocorasick_rs import AhoCorasick

from .query_tree import Term
from .text import hashtag_places

# Letters of the scripts that put spaces between words. Chinese, kana and Hangul come after these;
# Thai, Lao, Tibetan and Burmese are the range left out.
WORD_LETTERS = frozenset(
    letter
    for letter in map(chr, [*range(0x0E00), *range(0x10A0, 0x2000)])
    if letter.isalnum() or letter == "_"
)
_SPACED = r"[^\W\u0e00-\u109f\u2000-\U0010ffff]"
# For NEAR, a letter of a script without spaces is a word, and so is a whole link.
_WORD = re.compile(rf"https?://[!-~]+|{_SPACED}+(?:'{_SPACED}+)?|\w")
_WORD_REST = re.compile(rf"{_SPACED}*")
_HANDLE_REST = re.compile(r"\w*")

Span = tuple[int, int]
# A term's number, its start and its end.
Hit = tuple[int, int, int]


class TermFinder:
    """Finds any number of terms in one Aho-Corasick pass."""

    def __init__(self, terms: Mapping[int, Term]) -> None:
        self._terms = terms
        self._find = AhoCorasick(map(literal, terms.values())).find_matches_as_indexes
        self._patterns = [(number, *_edges(term), term) for number, term in terms.items()]

    def hits(self, text: str, cased: str = "") -> list[Hit]:
        """Every place of every term. Without the `cased` text, a term's case is not checked."""
        found, tags = [], None
        for pattern, start, end in self._find(text, True):
            number, left_edge, right_edge, term = self._patterns[pattern]
            if (right_edge and text[end : end + 1] in WORD_LETTERS) or (
                left_edge and start and text[start - 1] in WORD_LETTERS
            ):
                continue
            if term.field == "hashtag":
                tags = hashtag_places(text) if tags is None else tags
                tag, end = tags.get(start, ("", end))
                if not (tag.startswith(term.value) if term.prefix else tag == term.value):
                    continue
            elif cased and term.cased and cased[start:end] != term.cased:
                continue
            found.append((number, start, end))
        return found

    def spans(self, text: str, cased: str = "") -> list[Span]:
        """The places of the terms as whole words, with their marks, in order and merged."""
        merged: list[Span] = []
        for start, end in sorted([self._whole(text, *hit) for hit in self.hits(text, cased)]):
            if merged and start < merged[-1][1]:
                merged[-1] = merged[-1][0], max(end, merged[-1][1])
            else:
                merged.append((start, end))
        return merged

    def _whole(self, text: str, number: int, start: int, end: int) -> Span:
        mark = text[start - 1] if start else ""
        if mark == "#" and (tag := hashtag_places(text).get(start - 1)) and tag[1] >= end:
            # A Weibo hashtag may be a sentence that only begins with the term.
            whole = tag[1] - end <= 1 or tag[0].isascii()
            return (start - 1, tag[1]) if whole else (start, end)
        if mark == "@" or text[start] == "@":
            return start - (mark == "@"), _end_of(_HANDLE_REST, text, end)
        if self._terms[number].prefix and text[end - 1] in WORD_LETTERS:
            return start, _end_of(_WORD_REST, text, end)
        return start, end


def are_near(text: str, left: Sequence[Span], right: Sequence[Span], distance: int) -> bool:
    """Whether some left and right places, on one line, have at most `distance` words between."""
    if not (left and right):
        return False
    words = [word.start() for word in _WORD.finditer(text)]
    for firsts, seconds in ((left, right), (right, left)):
        starts = sorted(start for start, _ in seconds)
        for _, end in firsts:
            following = bisect_left(starts, end)
            if following < len(starts):
                start = starts[following]
                between = bisect_left(words, start) - bisect_left(words, end)
                if between <= distance and text.find("\n", end, start) < 0:
                    return True
    return False


def literal(term: Term) -> str:
    """The string that a folded text must hold for the term to be in it."""
    return f"#{term.value}" if term.field == "hashtag" else term.value


def _edges(term: Term) -> tuple[bool, bool]:
    """Whether the term must start, and end, at the edge of a word."""
    if term.field == "hashtag":
        return False, False
    return term.value[0] in WORD_LETTERS, term.value[-1] in WORD_LETTERS and not term.prefix


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start
