"""Model-labelled genres for real posts, from rules that skip unclear posts, and from templates.

A genre is personal, news (media and official notices) or promotion (adverts, giveaways, fan-club
and other templates). Where they can, the rules go by what a network never sees, such as the
author's name, so that it has to learn the wording and not the rules.
"""

import tomllib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from ..language import language_of
from ..tokenize import plain, words
from .corpus import Data
from .genre_cases import genre_cases
from .genre_texts import Row, letters, rows, stored_genres, text_key
from .grammar import Grammar

# Texts are compared in pieces of this many bytes: 30 Latin letters or 10 Chinese characters.
PIECE = 30
# The most texts that may open, or close, with the same piece.
MOST_COPIES = 3


def genre_labels(data: Data, language: str) -> dict[str, str]:
    """From text to genre, without the measuring cases and their near copies."""
    path = Path(__file__).with_name(f"genres_{language}.toml")
    settings = tomllib.loads(path.read_text(encoding="utf-8"))
    is_case = _copy_test(text for half in genre_cases(data, language).values() for text in half)
    # Shuffled, so that a rule's quota is a fair sample of what it matches.
    posts = sorted(
        dict.fromkeys(rows(data, settings["files"])),
        key=lambda row: xxh3_64_intdigest(row.text.encode()),
    )
    labels: dict[str, str] = {}
    copies: Counter[bytes] = Counter()
    for rule, texts in _matches(posts, settings):
        quota = len(labels) + rule["most"]
        for text in texts:
            if len(labels) == quota:
                break
            spelling = letters(text).encode()
            ends = {spelling[:PIECE], spelling[-PIECE:]}
            if text in labels or any(copies[end] >= MOST_COPIES for end in ends):
                continue
            if not is_case(spelling) and language_of(text, words(text)) == language:
                labels[text] = rule["genre"]
                copies.update(ends)
    return labels


def genre_phrases(language: str, count: int, seed: int) -> list[tuple[str, str]]:
    """Made-up texts with their genres, for the kinds of post that the streams hold too few of."""
    made = Grammar(f"genre_phrases_{language}", seed).sample(count)
    return [(plain(text).strip(), genre) for text, genre in made]


def _matches(
    posts: list[Row], settings: dict[str, Any]
) -> Iterator[tuple[dict[str, Any], list[str]]]:
    """Each rule, with the texts that show all the signs in its `when` and none in its `unless`."""
    signs = {"copied": _copied(posts)}
    if "read" in settings:
        stored = stored_genres(settings["read"])
        genres = np.array([stored.get(text_key(post.text), "") for post in posts])
        signs |= {f"read_{genre}": genres == genre for genre in set(stored.values())}
    for field, values in zip(Row._fields, zip(*posts, strict=True), strict=True):
        column = pa.array(values)
        for name, lines in settings[field].items():
            found = pc.match_substring_regex(column, lines.replace("\n", ""))
            signs[name] = found.to_numpy(zero_copy_only=False)
    for rule in settings["rules"]:
        needed = [signs[name] for name in rule["when"]]
        needed += [~signs[name] for name in rule.get("unless", ())]
        yield rule, [posts[index].text for index in np.flatnonzero(np.all(needed, axis=0))]


def _copied(posts: list[Row]) -> NDArray[np.bool_]:
    """Whether other posts open with the same words, as a template's or a headline's do."""
    openings = [letters(post.text).encode()[: 2 * PIECE] for post in posts]
    counts = Counter(openings)
    return np.array([len(opening) > PIECE and counts[opening] > 1 for opening in openings])


def _copy_test(texts: Iterable[str]) -> Callable[[bytes], bool]:
    """A test of whether half or more of a text's letters are pieces of these texts."""
    spellings = [letters(text).encode() for text in texts]
    known = {spelling[at : at + PIECE] for spelling in spellings for at in _starts(spelling, 1)}

    def is_copy(spelling: bytes) -> bool:
        found = [spelling[at : at + PIECE] in known for at in _starts(spelling, PIECE // 2)]
        return 2 * sum(found) >= len(found)

    return is_copy


def _starts(spelling: bytes, step: int) -> range:
    """Where the whole pieces start. A text shorter than a piece is one piece."""
    return range(0, max(len(spelling) - PIECE, 0) + 1, step)
