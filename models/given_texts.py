"""Checks what a Python caller gives to be scored."""

import sys
from collections.abc import Iterable, Iterator, Mapping

from ..core.errors import MoodvaneError
from ..core.post import Post


def as_posts(texts: Iterable[object]) -> Iterator[Post]:
    """A post for each text. A missing value gives one with no words, which is left unscored."""
    # Going through a table or a dict would give the names of its columns.
    if hasattr(texts, "columns") or isinstance(texts, Mapping):
        raise MoodvaneError(
            f"expected texts and got a {type(texts).__name__}: give one column of it, "
            'as in score(frame["text"])'
        )
    return map(_as_post, [texts] if isinstance(texts, str | bytes | Post) else texts)


def _as_post(value: object) -> Post:
    if isinstance(value, str):
        return Post(value)
    if isinstance(value, Post):
        return value
    # Only a caller that has imported pandas can hold its marks for a missing value.
    pandas = sys.modules.get("pandas")
    if value is None or (pandas and (value is pandas.NA or value is pandas.NaT)):
        return Post("")
    if isinstance(value, int | float):
        # A spreadsheet makes a number of a text such as 666.
        return Post(str(value) if value == value else "")
    raise MoodvaneError(f"expected a text and got a {type(value).__name__}: {value!r:.60}")
