"""Near copies: reposts, and one text pasted with other links, names, tags, numbers or emoji."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import TypeVar

from xxhash import xxh3_64_intdigest

from .post import Post
from .text import HAN, hops

P = TypeVar("P", bound=Post)

# Copies are often cut short or added to, so only a text's start counts: in UTF-8, about a dozen
# English words or twenty Chinese characters.
START_BYTES = 60

_TRIMMINGS = re.compile(
    rf"https?://[!-~]+|@[\w-]+|#[^#\s]{{1,60}}#|#[a-z0-9_]+|\[\w{{1,8}}\]|转发微博|轉發微博"
    rf"|[^a-z\u00df-\u1fff\u3040-\u30ff{HAN}\uac00-\ud7af@#\[]+|[@#\[]"
)


def copy_key(post: Post) -> int:
    """A 64-bit number that near copies share. A repost without words shares its original's."""
    texts = [*hops(post.text), post.original.text if post.original else post.parent_text]
    for text in texts:
        if letters := _TRIMMINGS.sub("", text.lower()):
            return xxh3_64_intdigest(letters.encode()[:START_BYTES])
    return xxh3_64_intdigest(f"{post.parent_id}\0{post.text}".encode())


def fold_copies(posts: Iterable[P]) -> list[tuple[P, int]]:
    """The first post of each set of near copies with the size of the set, largest first."""
    first: dict[int, P] = {}
    sizes: Counter[int] = Counter()
    for post in posts:
        key = copy_key(post)
        first.setdefault(key, post)
        sizes[key] += 1
    return [(first[key], size) for key, size in sizes.most_common()]
