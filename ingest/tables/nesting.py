"""Tells a JSON post from what wraps posts, and finds the comments within a post."""

import re
from collections.abc import Iterator
from typing import Any

from ..formats import envelopes
from .names import DESCRIPTION_NAMES, NAMES, simple

Flat = dict[str, Any]

# Pages have a status "message" and a "title" as often as posts do.
_TEXT_NAMES = frozenset(NAMES["text"]) - DESCRIPTION_NAMES - {"message", "title"}
_TIME_NAMES = frozenset(NAMES["time"])
_POST_SIGNS = _TIME_NAMES.union(NAMES["author"], NAMES["author_name"]) - {"name"}
_COMMENTS = re.compile("comments|replies|children|评论|回复", re.IGNORECASE)
_SEARCHED_DEPTH = 4


def flatten(record: dict[str, Any], prefix: str = "", depth: int = 3) -> Flat:
    """The record with `{"user": {"id": 1}}` as `{"user.id": 1}`."""
    flat = {}
    for key, value in record.items():
        if type(value) is not dict:
            flat[prefix + key] = value
        elif depth > 1:
            flat.update(flatten(value, f"{prefix}{key}.", depth - 1))
    return flat


class Nesting:
    """Opens pages and posts. `text_column` is the one that the user has named, if any."""

    def __init__(self, text_column: str) -> None:
        self._mapped = simple(text_column)

    def contents(self, value: Any) -> list[Any] | None:
        """The records that a value wraps, or None if it is to be read as one itself."""
        if isinstance(value, list):
            return value
        if not isinstance(value, dict) or self._is_post(value):
            return None
        inner = envelopes.contents(value)
        if inner == [] or (inner is None and self._has_text(flatten(value))):
            return inner
        # A page may have several lists of posts, under any names.
        lists = [posts for posts in self._lists(value, _SEARCHED_DEPTH) if posts is not inner]
        if lists and not (inner and self._is_post(inner[0])):
            inner = []
        return (inner or []) + [post for posts in lists for post in posts] or inner

    def comments(self, record: Flat) -> list[Any]:
        """The posts that a flattened post holds as its comments or replies."""
        lists = (
            item for key, item in record.items() if type(item) is list and _COMMENTS.search(key)
        )
        return [post for items in lists if self._are_posts(items) for post in items]

    def _lists(self, record: dict[str, Any], depth: int) -> Iterator[list[Any]]:
        # Posts may be kept under their ids.
        if record and all(key[-1:].isdigit() and self._is_post(v) for key, v in record.items()):
            yield list(record.values())
            return
        for key, item in record.items():
            if type(item) is list and self._are_posts(item) and key not in envelopes.NO_POSTS:
                yield item
            elif type(item) is dict and depth and not self._is_post(item):
                yield from self._lists(item, depth - 1) if key not in envelopes.NO_POSTS else ()

    def _are_posts(self, items: list[Any]) -> bool:
        first = items[0] if items else None
        # Reddit wraps each post, and hashtags and links have a "text" but no time.
        first = first.get("data", first) if isinstance(first, dict) else None
        names = set(map(simple, first)) if isinstance(first, dict) else set()
        return self._is_post(first) and (bool(self._mapped) or not names.isdisjoint(_POST_SIGNS))

    def _is_post(self, value: Any) -> bool:
        if not isinstance(value, dict):
            return False
        if isinstance(value.get("text"), str) or isinstance(value.get("content"), str):
            return True
        names = {simple(key) for key, item in value.items() if isinstance(item, str)}
        if self._mapped and self._mapped in _names_of_strings(flatten(value)):
            return True
        timed = not _TIME_NAMES.isdisjoint(map(simple, value))
        return not _TEXT_NAMES.isdisjoint(names) or (timed and "title" in names)

    def _has_text(self, record: Flat) -> bool:
        return not _TEXT_NAMES.isdisjoint(_names_of_strings(record))


def _names_of_strings(record: Flat) -> set[str]:
    return {simple(key) for key, item in record.items() if isinstance(item, str)}
