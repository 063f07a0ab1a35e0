"""What the models remember of earlier posts, and the keys under which the store keeps it.

A context key (a conversation, an author or a hashtag) holds its latest WINDOW entries, joined in
order of arrival. A post's own key holds its one entry.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_digest

from .post import Post
from .text import hashtags, own_words

WINDOW = 16
ENTRY_WORDS = 26
MAX_HASHTAGS = 3
# A probability of 1, as an entry keeps it.
CERTAIN = 65_535

# A post's contexts fill a row of slots: its parent, its root, then three windows of posts.
PARENT, ROOT = 0, 1
LINKS = slice(PARENT, ROOT + 1)
SLOTS = 2 + 3 * WINDOW
# The slots of each context. The conversation takes in the parent and the root.
KINDS = {
    "conversation": slice(0, 2 + WINDOW),
    "author": slice(2 + WINDOW, 2 + 2 * WINDOW),
    "hashtag": slice(2 + 2 * WINDOW, SLOTS),
}

# Entries have one size, so that Redis trims them with a slice and numpy reads them in place.
ENTRY = np.dtype(
    [
        ("post", "<u8"),  # the bytes of post_key
        ("time", "<f8"),  # Unix seconds
        ("model", "<u2"),  # whose vocabulary `words` is in, and who gave the next two
        ("emotion", "i1"),  # an index into EMOTIONS, or -1
        ("genre", "i1"),  # an index into GENRES, or -1
        ("language", "S2"),
        ("scores", "<u2", 3),  # context-free probabilities, out of CERTAIN
        ("words", "<u2", ENTRY_WORDS),
    ]
)

# Given keys, returns what each one holds.
Recall = Callable[[list[bytes]], list[bytes | None]]


def probabilities_of(entries: NDArray[np.void]) -> NDArray[np.float32]:
    """Each entry's context-free probabilities, NaN where it is unscored."""
    scores = entries["scores"] / np.float32(CERTAIN)
    return np.where(scores.any(axis=1, keepdims=True), scores, np.float32("nan"))


def context_key(kind: str, platform: str, name: str) -> bytes:
    return xxh3_64_digest(f"{kind}\0{platform}\0{name}".encode())


def conversation_of(post: Post) -> str:
    """The id of the thread's root, or of the nearest post to it that the record names."""
    if post.conversation_id:
        return post.conversation_id
    return (post.original and post.original.id) or post.parent_id or post.id


def context_keys(post: Post) -> list[bytes | None]:
    """The keys that a post reads and joins: its conversation, its author, then its hashtags."""
    platform, conversation = post.platform, conversation_of(post)
    keys = [
        context_key("conversation", platform, conversation) if conversation else None,
        context_key("author", platform, post.author) if post.author else None,
    ]
    if "#" in post.text:
        tags = hashtags(own_words(post.text))[:MAX_HASHTAGS]
        keys += [context_key("hashtag", platform, tag) for tag in tags]
    return keys


def no_history(keys: list[bytes]) -> list[bytes | None]:
    """The Recall of a stream's first batch, whose posts have only each other for context."""
    return [None] * len(keys)
