"""The distinct texts of a batch, each cut and run through its language's model once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from copy import copy
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ..core.history import CERTAIN, ENTRY
from ..core.nearest_words import texts_of
from ..core.post import Post
from .heads import OUTPUTS, emotions_and_genres
from .language import language_of
from .model import LocalOutput, Model
from .tokenize import has_han, words

NONE = 0
# How much the nearest post of a chain counts towards an emotion, beside the author's own words.
CHAIN_WEIGHT = 0.5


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
        self.texts = [""]
        self.sentences: list[list[str]] = [[]]
        self.languages = ["und"]
        self._rows: defaultdict[str, dict[str, int]] = defaultdict(dict)
        rows = np.fromiter(chain.from_iterable(map(self._add_post, posts)), np.int64).reshape(-1, 3)
        self.own, self.parent, self.root = rows.T

        count = len(self.sentences)
        # Where each row stands in the output of its language.
        self.place = np.zeros(count, np.int64)
        self.outputs: dict[str, LocalOutput] = {}
        self._heads = np.full((count, OUTPUTS), np.nan, np.float32)
        self.codes = np.array(self.languages)
        self.entries: NDArray[np.void] = np.zeros(count, ENTRY)
        self.entries["emotion"] = self.entries["genre"] = -1
        # Cut to two letters: "un" is a text in an unnamed language, and "" is no text.
        self.entries["language"][1:] = self.codes[1:]
        for language, model in models.items():
            if len(found := np.flatnonzero(self.codes == language)):
                self._forward(found, model)

    @property
    def spoken(self) -> NDArray[np.int64]:
        """Each post's own words, or else the nearest that it passes on."""
        return np.where(self.own == NONE, self.parent, self.own)

    def emotions_in_chain(self, posts: list[int]) -> NDArray[np.int64]:
        """The emotions of posts that add words to a `//@` chain, and often take on its feeling."""
        passed_on = np.nan_to_num(self._heads[self.parent[posts]])
        return emotions_and_genres(self._heads[self.own[posts]] + CHAIN_WEIGHT * passed_on)[0]

    def of_posts(self, chosen: NDArray[np.int64]) -> "TextBatch":
        """The same table, for some of the posts."""
        some = copy(self)
        some.own, some.parent, some.root = self.own[chosen], self.parent[chosen], self.root[chosen]
        return some

    def _add_post(self, post: Post) -> tuple[int, int, int]:
        texts, claim = texts_of(post), post.lang and _code(post.lang)
        chained = len(texts[0]) < len(post.text)
        if not claim and (post.platform == "weibo" or (chained and has_han(post.text))):
            claim = "zh"
        own = self._add(texts[0], claim)
        if len(texts) == 1:
            return own, NONE, NONE
        parent = next(filter(None, (self._add(text, claim) for text in texts[1:])), NONE)
        return own, parent, self._add(texts[-1], claim) if post.original else NONE

    def _add(self, text: str, claim: str) -> int:
        known = self._rows[claim]
        row = known.get(text)
        if row is None:
            sentence = words(text)
            language = language_of(text, sentence, claim)
            row = known[text] = len(self.sentences) if language else NONE
            if language:
                self.texts.append(text)
                self.sentences.append(sentence)
                self.languages.append(language)
        return row

    def _forward(self, rows: NDArray[np.int64], model: Model) -> None:
        output = model.forward([self.sentences[row] for row in rows.tolist()])
        self.outputs[model.manifest.language] = output
        self.place[rows] = np.arange(len(rows))
        entries = self.entries
        # Rounded as history keeps them, so that a repost scores the same from either place.
        entries["scores"][rows] = np.rint(model.sentiment(output.logits) * CERTAIN)
        self._heads[rows] = output.heads
        entries["emotion"][rows], entries["genre"][rows] = emotions_and_genres(output.heads)
        entries["words"][rows] = output.words
        entries["model"][rows] = model.tag
