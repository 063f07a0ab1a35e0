"""The distinct texts of a batch, each cut and run through its language's model once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from copy import copy
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ..core.history import ENTRY
from ..core.post import Post
from ..core.text import hops, own_words
from .language import language_of
from .model import LocalOutput, Model
from .tokenize import has_han, words

NONE = 0


def _code(tag: str) -> str:
    """The two-letter code in a tag such as "en-GB", or "" for one such as "und"."""
    code = tag.partition("-")[0].lower()
    return code if len(code) == 2 and code.isascii() else ""


class TextBatch:
    """A table with a row for each text. Row NONE stands for a text with no words.

    `own`, `parent` and `root` give each post's rows: its author's words, the nearest words that
    its record carries, and the original that its record carries.
    """

    def __init__(self, posts: Sequence[Post], models: Mapping[str, Model]) -> None:
        self.sentences: list[list[str]] = [[]]
        self.languages = ["und"]
        self._rows: defaultdict[str, dict[str, int]] = defaultdict(dict)
        rows = np.fromiter(chain.from_iterable(map(self._add_post, posts)), np.int64).reshape(-1, 3)
        self.own, self.parent, self.root = rows.T

        count = len(self.sentences)
        self.probabilities = np.full((count, 3), np.nan, np.float32)
        # Where each row stands in the reading of its language.
        self.place = np.zeros(count, np.int64)
        self.readings: dict[str, LocalOutput] = {}
        self.codes = np.array(self.languages)
        self.entries: NDArray[np.void] = np.zeros(count, ENTRY)
        # Cut to two letters: "un" is a text in an unnamed language, and "" is no text.
        self.entries["language"][1:] = self.codes[1:]
        for language, model in models.items():
            if len(found := np.flatnonzero(self.codes == language)):
                self._read(found, model)

    @property
    def spoken(self) -> NDArray[np.int64]:
        """Each post's own words, or else the nearest that it passes on."""
        return np.where(self.own == NONE, self.parent, self.own)

    def of_posts(self, chosen: NDArray[np.int64]) -> "TextBatch":
        """The same table, for some of the posts."""
        some = copy(self)
        some.own, some.parent, some.root = self.own[chosen], self.parent[chosen], self.root[chosen]
        return some

    def _add_post(self, post: Post) -> tuple[int, int, int]:
        parts = hops(post.text)
        chained = len(parts) > 1
        claim = post.lang and _code(post.lang)
        if not claim and (post.platform == "weibo" or (chained and has_han(post.text))):
            claim = "zh"
        if not (chained or post.parent_text or post.original):
            return self._add(post.text, claim), NONE, NONE
        own, *carried = parts
        original = own_words(post.original.text) if post.original else ""
        nearest = (self._add(text, claim) for text in (*carried, *hops(post.parent_text), original))
        return self._add(own, claim), next(filter(None, nearest), NONE), self._add(original, claim)

    def _add(self, text: str, claim: str) -> int:
        known = self._rows[claim]
        row = known.get(text)
        if row is None:
            sentence = words(text)
            language = language_of(text, sentence, claim)
            row = known[text] = len(self.sentences) if language else NONE
            if language:
                self.sentences.append(sentence)
                self.languages.append(language)
        return row

    def _read(self, rows: NDArray[np.int64], model: Model) -> None:
        reading = model.forward([self.sentences[row] for row in rows.tolist()])
        self.readings[model.manifest.language] = reading
        self.place[rows] = np.arange(len(rows))
        # Rounded as history keeps them, so that a repost scores the same from either place.
        scores = np.rint(model.sentiment(reading.logits) * 65_535)
        self.probabilities[rows] = scores / 65_535
        self.entries["scores"][rows] = scores
        self.entries["words"][rows] = reading.words
        self.entries["model"][rows] = model.tag
