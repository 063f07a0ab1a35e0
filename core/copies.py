"""Near copies: reposts, and one text pasted with other links, names, tags, numbers or emoji."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import TypeVar

from xxhash import xxh3_64_intdigest

from .nearest_words import nearest_words
from .post import Post
from .text import HAN

P = TypeVar("P", bound=Post)

# Copies are often cut short or added to, so only a text's start counts: in UTF-8, about a dozen
# English words or twenty Chinese characters.
START_BYTES = 60

_TRIMMINGS = re.compile(
    r"https?://[!-~]+|@[\w-]+|#[^#\s]{1,60}#|#[a-z0-9_]+|\[\w{1,8}\]|转发微博|轉發微博"
)
_OTHER_SIGNS = re.compile(rf"[^\0-\x7f\u00df-\u1fff\u3040-\u30ff{HAN}\uac00-\ud7af]+")
_ASCII_SIGNS = bytes(code for code in range(128) if not chr(code).islower())


def copy_key(post: Post) -> int:
    """A 64-bit number that near copies share. A repost without words shares its original's."""
    letters = _letters(nearest_words(post, _letters))
    return xxh3_64_intdigest(letters or f"{post.parent_id}\0{post.text}".encode())


@lru_cache(maxsize=1024)
def _letters(text: str) -> bytes:
    """The start of a text, without what copies differ in."""
    words = _TRIMMINGS.sub("", text.lower())
    words = words if words.isascii() else _OTHER_SIGNS.sub("", words)
    return words.encode().translate(None, _ASCII_SIGNS)[:START_BYTES]


def said(post: Post) -> str:
    """The text to quote for a post: its nearest words, or all of it if it has only signs."""
    return (nearest_words(post, _letters) or post.text).strip()


def fold_copies(posts: Iterable[P]) -> list[tuple[P, int]]:
    """The first post of each set of near copies with the size of the set, largest first."""
    first: dict[int, P] = {}
    sizes: Counter[int] = Counter()
    for post in posts:
        key = copy_key(post)
        first.setdefault(key, post)
        sizes[key] += 1
    return [(first[key], size) for key, size in sizes.most_common()]
