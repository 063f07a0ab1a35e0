"""The sets labelled toward targets or with emotions, and the texts that no training may see."""

import lzma
import re
from functools import cache
from pathlib import Path

import msgspec

from ...core.nearest_words import nearest_words
from ...core.post import Post
from ...core.text import fold
from ..language import language_of
from ..tokenize import plain, words

_DECORATION = re.compile(r"\[\w{1,8}\]|\burl\b|[\W_]")


class Row(msgspec.Struct):
    text: str
    target: str = ""
    label: str | None = None
    emotions: list[str] = []


def spoken(text: str) -> str:
    """The words that a text is scored by: the author's own, or else the nearest passed on."""
    return plain(nearest_words(Post(text), lambda hop: language_of(hop, words(hop)))).strip()


def gist(text: str) -> str:
    """What two copies of a post share, whatever became of its links and emoticons."""
    return _DECORATION.sub("", fold(text))


def _read(path: Path) -> list[Row]:
    return msgspec.json.Decoder(Row).decode_lines(lzma.decompress(path.read_bytes()))


@cache
def held_out(folder: Path) -> frozenset[str]:
    """The gist of each text of every dev and test file: the sets share texts with each other."""
    paths = [*folder.glob("*_dev.jsonl.xz"), *folder.glob("*_test.jsonl.xz")]
    return frozenset(gist(spoken(row.text)) for path in paths for row in _read(path)) - {""}


def read_set(folder: Path, name: str, part: str) -> list[Row]:
    """One part of a set. The training part comes without any dev or test text."""
    rows = _read(folder / f"{name}_{part}.jsonl.xz")
    held = held_out(folder) if part == "train" else frozenset()
    return [row for row in rows if gist(spoken(row.text)) not in held]
