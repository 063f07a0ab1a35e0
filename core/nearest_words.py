"""The words that a post stands for: its author's own or, if there are none, those it passes on."""

from collections.abc import Callable

from .post import Post
from .text import hops


def texts_of(post: Post) -> list[str]:
    """The author's own words, then each text that the record carries, nearest first."""
    texts = hops(post.text)
    if post.parent_text:
        texts += hops(post.parent_text)
    if post.original:
        # An original may itself be a retweet that was typed by hand.
        texts.append(next(filter(str.strip, hops(post.original.text)), ""))
    return texts


def nearest_words(post: Post, has_words: Callable[[str], object]) -> str:
    """The first of a post's texts that has words, or "" if none has."""
    return next(filter(has_words, texts_of(post)), "")
