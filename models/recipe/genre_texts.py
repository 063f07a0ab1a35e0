"""The real texts that genres are learnt from and measured on, and what is known of each."""

import lzma
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec
from xxhash import xxh3_64_hexdigest

from ...core.text import own_words
from ..tokenize import plain
from .corpus import Data

_NOT_LETTERS = re.compile(r"\burl\b|[\W\d_]+")


class Row(NamedTuple):
    # The author's own words, with `@` for each handle and `url` for each link.
    text: str
    author: str
    # The collection that it came from.
    source: str


def rows(data: Data, names: Iterable[str]) -> Iterator[Row]:
    """The posts of these files that have words of their own, and the originals that they carry."""
    for name in names:
        for text, author, source in _read(data, name):
            if own := plain(own_words(text)).strip():
                yield Row(own, author, source)


def letters(text: str) -> str:
    """What copies of a text share. Labels are stored as hashes of this, so it must not change."""
    return _NOT_LETTERS.sub("", text.lower())


def text_key(text: str) -> str:
    return xxh3_64_hexdigest(letters(text).encode())


def stored_genres(name: str) -> dict[str, str]:
    """From text key to genre, as a file in this folder lists them."""
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return dict(line.split() for line in lines)


def _read(data: Data, name: str) -> Iterator[tuple[str, str, str]]:
    source = Path(name).name.partition(".")[0]
    if name.startswith("unlabelled/"):
        # A mixture of collections. Each line names its own, which a Post has no field for.
        with lzma.open(data.folder / name) as lines:
            for record in map(msgspec.json.decode, lines):
                yield record["text"], "", record.get("source", source)
        return
    for post in data.read_posts(data.folder / name):
        yield post.text, post.author_name, source
        if post.original:
            yield post.original.text, post.original.author_name, source
