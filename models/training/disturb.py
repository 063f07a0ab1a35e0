"""Makes new texts by disturbing real ones."""

from collections.abc import Sequence
from random import Random

from ..tokenize import words


def pieces(text: str, language: str) -> list[str]:
    """The words that are moved about. English ones keep their case and punctuation."""
    return text.split() if language == "en" else words(text)


def put_together(text: Sequence[str], language: str) -> str:
    return (" " if language == "en" else "").join(text)


def disturbed(
    first: list[str], second: list[str], strangers: Sequence[Sequence[str]], chance: Random
) -> list[str]:
    """The first text cropped, thinned, strewn with other words, or spliced with the second."""
    start, end = sorted(chance.choices(range(len(first) + 1), k=2))
    match chance.randrange(5):
        case 0:
            return first[start : end + 2]
        case 1:
            return [word for word in first if chance.random() > 0.25]
        case 2:
            pool = chance.choice((*strangers, second))
            return [chance.choice(pool) if chance.random() < 0.2 else word for word in first]
        case 3:
            return first[:end] + second[chance.randrange(len(second)) :]
        case _:
            at = chance.randrange(len(second))
            return first[:start] + second[at : at + chance.randint(1, 6)] + first[end:]
