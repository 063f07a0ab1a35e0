"""Which of the `to:`, `is:` and least-count terms hold for a post."""

import re
from collections.abc import Mapping

from .post import Kind, Post
from .query_tree import COUNT_FIELDS, Field, Term
from .text import fold, hops

POST_FIELDS: tuple[Field, ...] = ("to", "is", *COUNT_FIELDS)
_ADDRESSED = re.compile(r"(?:回[复覆] ?)?@([\w-]+(?:\.[a-z\d-]+)*)")


class PostTerms:
    def __init__(self, numbers: Mapping[Term, int]) -> None:
        self._to = {term.value: n for term, n in numbers.items() if term.field == "to"}
        self._kinds = {term.value: n for term, n in numbers.items() if term.field == "is"}
        self._least = [
            (term.field, int(term.value), n)
            for term, n in numbers.items()
            if term.field in COUNT_FIELDS
        ]

    def __call__(self, post: Post) -> list[int]:
        """The numbers of the terms that hold."""
        found = [n for field, least, n in self._least if getattr(post, field) >= least]
        if self._kinds and (kind := kind_of(post)) in self._kinds:
            found.append(self._kinds[kind])
        if self._to:
            found += [self._to[name] for name in map(fold, addressees(post)) if name in self._to]
        return found


def kind_of(post: Post) -> Kind:
    """The post's kind, worked out from its text and parent where the source didn't say."""
    if post.kind != "post":
        return post.kind
    if len(hops(post.text)) > 1 or (post.parent_id and not post.text):
        return "repost"
    return "reply" if post.parent_id else "post"


def addressees(post: Post) -> tuple[str, str]:
    """The id and name of whom a post answers. Failing a name, the handle that it starts with."""
    addressed = None if post.parent_author_name else _ADDRESSED.match(post.text)
    return post.parent_author, addressed[1] if addressed else post.parent_author_name
