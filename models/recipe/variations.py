"""More texts for the teacher to label, made by disturbing real ones.

A small network learns what one word does to a post by seeing the post with and without it.
"""

import random
from functools import cache

from ..text import words
from .corpus import Corpus
from .phrases import phrases

# The labelled sets are small but are the kinds of post that matter, so they get most variations.
FROM_LABELLED = 0.65
FROM_PHRASES = 0.03


def variations(corpus: Corpus, language: str, count: int, seed: int = 0) -> list[str]:
    chance = random.Random(seed)
    cut = cache(str.split if language == "en" else words)
    space = " " if language == "en" else ""
    sets = [part.texts for part in corpus.train.values()]
    # By the square root of a set's size, so that small sets are varied more often.
    shares = [len(texts) ** 0.5 for texts in sets]
    shares.append(sum(shares) * (1 - FROM_LABELLED) / FROM_LABELLED)
    strangers = [word for text in corpus.unlabelled[::4] for word in cut(text)]
    rare = list(dict.fromkeys(strangers))[:60_000]

    def vary(first: list[str], second: list[str]) -> list[str]:
        start, end = sorted(chance.choices(range(len(first) + 1), k=2))
        match chance.randrange(5):
            case 0:
                return first[start : end + 2]
            case 1:
                return [word for word in first if chance.random() > 0.25]
            case 2:
                pool = chance.choice((strangers, second, rare))
                return [chance.choice(pool) if chance.random() < 0.2 else word for word in first]
            case 3:
                return first[:end] + second[chance.randrange(len(second)) :]
            case _:
                at = chance.randrange(len(second))
                return first[:start] + second[at : at + chance.randint(1, 6)] + first[end:]

    made = [text for text, _ in phrases(language, int(count * FROM_PHRASES), seed + 1)]
    for texts in chance.choices([*sets, corpus.unlabelled], shares, k=count - len(made)):
        first, second = cut(chance.choice(texts)), cut(chance.choice(texts))
        made.append(space.join(vary(first, second)))
    return [text for text in dict.fromkeys(made) if text]
