"""What a model folder says about itself.

manifest.json   this
vocabulary.txt  known words, one a line, commonest first
words.npz       their vectors, character features included
local.onnx      word vectors -> outputs
spelling.onnx   an unknown word's letters -> its vector (networks with characters)
context.onnx    outputs and contexts -> shifted outputs (networks with contexts)
keywords.npy    the frozen IDF of the contexts' keywords (likewise)
weights.npz     the remaining weights, which only further training reads
heads.npz       the word vectors of the emotion and genre heads (models with heads)
heads.onnx      the local graph's features and those vectors -> emotion and genre (likewise)
toward/         the toward network: its vocabulary.txt, words.npz, weights.npz and toward.onnx
"""

from pathlib import Path
from typing import Literal

import msgspec

from ..core.errors import MoodvaneError

FORMAT = 1


class Manifest(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    # A hash of the other files.
    id: str = ""
    arch: str
    language: Literal["en", "zh"]
    labels: list[str]
    # Whether its one output is a score in [-1, 1], which cut-offs turn into the labels.
    regression: bool = False
    word_width: int = 0
    # Whether an unknown Chinese word is read as its characters.
    splits_unknown: bool = False
    # The character CNN's letters, in code point order, and how many of a word it reads.
    alphabet: str = ""
    word_length: int = 0


class _Version(msgspec.Struct):
    format: int


def read_manifest(folder: Path) -> Manifest:
    path = folder / "manifest.json"
    if not path.is_file():
        raise MoodvaneError(f"{folder} is not a model folder: it has no manifest.json")
    try:
        if (found := msgspec.json.decode(path.read_bytes(), type=_Version).format) != FORMAT:
            raise MoodvaneError(
                f"{folder} is a model of format {found}, and this Moodvane reads format {FORMAT}: "
                "upgrade Moodvane"
            )
        return msgspec.json.decode(path.read_bytes(), type=Manifest)
    except msgspec.DecodeError as error:
        raise MoodvaneError(f"{path} is damaged: {error}") from error


def write_manifest(folder: Path, manifest: Manifest) -> None:
    (folder / "manifest.json").write_bytes(msgspec.json.format(msgspec.json.encode(manifest)))
