"""Finds X's and Bluesky's posts wherever they lie in a captured reply."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from ...core.post import Post
from ..batch import RowError
from . import bluesky_api, x_graphql
from .envelopes import dig
from .json_text import parse

# The name of a post's format, and what reads it.
Capture = tuple[str, Callable[[], list[Post] | None]]

_SIGNS = ('"legacy', '"instructions"', '"globalObjects"', '"at://', '"at:\\/')
_TEXT_KEY = re.compile("text|full_?text|rawcontent", re.IGNORECASE)


def may_hold_captures(text: str) -> bool:
    """A quick test, which spares most records the search."""
    return any(sign in text for sign in _SIGNS)


def captures(value: Any) -> Iterator[Capture]:
    """Each post within a JSON value, in order. A timeline counts as a capture of no posts."""
    if isinstance(value, list):
        for item in value:
            yield from captures(item)
    elif isinstance(value, str):
        # A browser's HAR file keeps each reply as a string.
        if _is_json(value) and may_hold_captures(value):
            with suppress(RowError):
                yield from captures(parse(value))
    elif not isinstance(value, dict):
        return
    elif x_graphql.is_tweet(value):
        yield x_graphql.NAME, partial(x_graphql.posts, value)
    elif isinstance(dig(value, "globalObjects", "tweets"), dict):
        yield x_graphql.NAME, partial(x_graphql.adaptive_posts, value["globalObjects"])
    elif bluesky_api.is_post(value):
        yield bluesky_api.NAME, partial(bluesky_api.posts, value)
    elif bluesky_api.is_post(value.get("post")):
        yield from captures(value.get("parent"))
        yield bluesky_api.NAME, partial(bluesky_api.item_posts, value)
        yield from captures(value.get("replies"))
    # A record with a text of its own is a post, and what it holds is context.
    elif not any(map(_is_text, value, value.values())):
        if isinstance(value.get("instructions"), list):
            yield x_graphql.NAME, list
        yield from captures([item for key, item in value.items() if key not in x_graphql.CARRIED])


def _is_text(key: str, value: Any) -> bool:
    return isinstance(value, str) and bool(_TEXT_KEY.fullmatch(key)) and not _is_json(value)


def _is_json(text: str) -> bool:
    return text.startswith('{"')
