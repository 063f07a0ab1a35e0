"""What the models remember of earlier posts, and the keys under which the store keeps it.

A context key (a conversation, an author or a hashtag) holds its latest WINDOW entries, joined in
order of arrival. A post's own key holds its one entry.
"""

from collections.abc import Callable

import numpy as np
from xxhash import xxh3_64_digest

from .post import Post
from .text import hashtags, own_words

WINDOW = 16
ENTRY_WORDS = 26
MAX_HASHTAGS = 3

# Entries have one size, so that Redis trims them with a slice and numpy reads them in place.
ENTRY = np.dtype(
    [
        ("post", "<u8"),  # the bytes of post_key
        ("time", "<f8"),  # Unix seconds
        ("model", "<u4"),  # whose vocabulary `words` is in
        ("language", "S2"),
        ("scores", "<u2", 3),  # context-free probabilities, out of 65,535
        ("words", "<u2", ENTRY_WORDS),
    ]
)

# Given keys, returns what each one holds.
Recall = Callable[[list[bytes]], list[bytes | None]]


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
