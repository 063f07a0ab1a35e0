"""The texts that a language learns from, with every dev and test text kept out."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec import Struct

from ...core.post import LABELS, Post
from ...core.text import hops
from ..examples import Example, split
from ..language import language_of
from ..runs import Ints
from ..tokenize import plain, words
from .datasets import gist, held_out, spoken
from .phrases import phrases
from .plan import PLANS, LabelledSet

DEV_SHARE = 0.1
PHRASE_COUNT = 6000
# Many people write [心] or 加油, so with this few letters, another post's words make no copy.
STOCK_PHRASE = 4
PHRASES = LabelledSet("phrases", weight=0.5, balance=0.0, main=False)


@dataclass
class Data:
    """The data folder, and the readers of its files."""

    folder: Path
    language: str
    read_labelled: Callable[[Path], list[Example]]
    read_posts: Callable[[Path], Iterable[Post]]

    @property
    def labelled(self) -> Path:
        return self.folder / "labelled" / self.language

    def parts(self, name: str) -> dict[str, list[Example]]:
        """A set's train, dev and test parts. Where it has no dev file, a fixed slice is cut."""
        folder = self.labelled
        paths = {part: folder / f"{name}_{part}.jsonl.xz" for part in ("train", "dev", "test")}
        if not paths["train"].exists():
            paths["train"] = folder / f"{name}.jsonl.xz"
        found = {"train": self.read_labelled(paths.pop("train"))}
        found |= {part: self.read_labelled(path) for part, path in paths.items() if path.exists()}
        if "dev" not in found:
            found["train"], found["dev"] = split(found["train"], DEV_SHARE)
        return found


class Part(Struct):
    texts: list[str]
    labels: list[str]

    @property
    def truth(self) -> Ints:
        """The labels as indexes into LABELS."""
        return np.array([LABELS.index(label) for label in self.labels])


class Corpus(Struct):
    train: dict[str, Part]
    dev: dict[str, Part]
    # Only so that the teacher's figures can be reported.
    test: dict[str, Part]
    unlabelled: list[str]


def sets_of(language: str) -> tuple[LabelledSet, ...]:
    return (*PLANS[language].labelled, PHRASES)


def sentence_of(text: str) -> list[str]:
    """Never empty, so that each text keeps its row beside the teacher's label for it."""
    return words(text) or ["."]


def gather(data: Data) -> Corpus:
    plan = PLANS[data.language]
    sets = {source.name: data.parts(source.name) for source in plan.labelled}
    held = [e.post for parts in sets.values() for p in ("dev", "test") for e in parts.get(p, ())]
    held_threads = {post.conversation_id for post in held} - {""}
    held_texts = {gist(spoken(post.text)) for post in held} - {""} | held_out(data.labelled)
    held_records = {post.text for post in held}

    def is_new(example: Example) -> bool:
        text = spoken(example.post.text)
        if len(letters := gist(text)) > STOCK_PHRASE:
            return letters not in held_texts
        return bool(text) and example.post.text not in held_records

    train = {name: _part(filter(is_new, parts["train"])) for name, parts in sets.items()}
    written = phrases(data.language, PHRASE_COUNT, seed=0)
    train[PHRASES.name] = Part([text for text, _ in written], [label for _, label in written])
    texts = dict.fromkeys(
        hop
        for name in (*plan.unlabelled, *plan.streams)
        for post in data.read_posts(data.folder / name)
        if post.conversation_id not in held_threads
        for hop in hops(post.text)
    )
    unlabelled = (
        plain(text).strip() for text in texts if language_of(text, words(text)) == data.language
    )
    return Corpus(
        train,
        {name: _part(parts["dev"]) for name, parts in sets.items()},
        {name: _part(parts["test"]) for name, parts in sets.items() if "test" in parts},
        [text for text in dict.fromkeys(unlabelled) if gist(text) not in held_texts],
    )


def _part(examples: Iterable[Example]) -> Part:
    labelled = [example for example in examples if example.label]
    return Part([spoken(e.post.text) for e in labelled], [e.label for e in labelled])
