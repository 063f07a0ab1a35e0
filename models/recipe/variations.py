"""More texts for the teacher to label, made by disturbing real ones.

A small network learns what one word does to a post by seeing the post with and without it.
"""

import random
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, partial

from ..training.disturb import disturbed, pieces, put_together
from .corpus import Corpus, sets_of
from .phrases import phrases

# The labelled sets are small but are the kinds of post that matter, so they get most variations.
FROM_LABELLED = 0.65
FROM_PHRASES = 0.03


def rough(corpus: Corpus, language: str, count: int) -> list[str]:
    """Posts cropped, thinned, spliced or strewn with other words, and template phrases."""
    chance = random.Random(0)
    cut = cache(partial(pieces, language=language))
    sources = sets_of(language)
    sets = [corpus.train[source.name].texts for source in sources]
    # By the square root of a set's size, so that small sets are varied more often.
    shares = [
        len(texts) ** 0.5 * source.variety for texts, source in zip(sets, sources, strict=True)
    ]
    shares.append(sum(shares) * (1 - FROM_LABELLED) / FROM_LABELLED)
    strangers = [word for text in corpus.unlabelled[::4] for word in cut(text)]
    rare = list(dict.fromkeys(strangers))[:60_000]

    made = [text for text, _ in phrases(language, int(count * FROM_PHRASES), seed=1)]
    for texts in chance.choices([*sets, corpus.unlabelled], shares, k=count - len(made)):
        first, second = cut(chance.choice(texts)), cut(chance.choice(texts))
        made.append(put_together(disturbed(first, second, (strangers, rare), chance), language))
    return [text for text in dict.fromkeys(made) if text]


def fluent(corpus: Corpus, language: str, count: int) -> list[str]:
    """Posts joined to others at a word that they share, so that the seams read naturally."""
    chance = random.Random(0)
    cut = partial(pieces, language=language)
    sets = [corpus.train[source.name].texts for source in sets_of(language) if source.main]
    *labelled, unlabelled = (Concordance(map(cut, texts)) for texts in (*sets, corpus.unlabelled))
    shares = [*(FROM_LABELLED / len(sets) for _ in sets), 1 - FROM_LABELLED]

    def vary(own: Concordance) -> list[str]:
        first, others = chance.choice(own.sentences), chance.choice((own, unlabelled))
        if chance.random() < 0.4:
            # Some words give way to one that followed the same word elsewhere.
            changed = first[:1]
            for word in first[1:]:
                second, at = others.find(changed[-1], chance) if chance.random() < 0.3 else ([], 0)
                changed += second[at + 1 : at + 2] or [word]
            return changed
        seam = chance.randrange(len(first))
        second, at = others.find(first[seam], chance)
        return first[:seam] + second[at:] if chance.random() < 0.5 else second[:at] + first[seam:]

    made = (
        put_together(vary(own), language)
        for own in chance.choices([*labelled, unlabelled], shares, k=count)
    )
    return [text for text in dict.fromkeys(made) if text]


class Concordance:
    """Sentences, by the words that they hold."""

    def __init__(self, sentences: Iterable[list[str]]) -> None:
        self.sentences = [sentence for sentence in sentences if sentence]
        self._holding = defaultdict(list)
        for sentence in self.sentences:
            for word in sentence:
                self._holding[word].append(sentence)

    def find(self, word: str, chance: random.Random) -> tuple[list[str], int]:
        """A sentence that holds the word, and where; an empty one if none does."""
        if word not in self._holding:
            return [], 0
        sentence = chance.choice(self._holding[word])
        return sentence, sentence.index(word)
