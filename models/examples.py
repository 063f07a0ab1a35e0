"""Labelled posts, and how they are split."""

from collections.abc import Sequence
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from ..core.errors import MoodvaneError
from ..core.history import conversation_of
from ..core.nearest_words import nearest_words
from ..core.post import LABELS, Post
from ..core.text import fold
from .tokenize import words

_SPELLINGS = {
    "negative": ("neg", "负面", "负向", "消极", "负", "差评"),
    "neutral": ("neu", "中性", "中立", "中", "中评"),
    "positive": ("pos", "正面", "正向", "积极", "正", "好评"),
}
_NAMES = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings}
# Numberings with one usual meaning. 0, 1, 2 is not among them: data sets order it both ways.
_NUMBERINGS = (
    {"0": "negative", "1": "positive"},
    {"-1": "negative", "0": "neutral", "1": "positive"},
    {"0": "negative", "2": "neutral", "4": "positive"},
)


class Example(NamedTuple):
    """A post with neither a label nor a score is only context for the others."""

    post: Post
    label: str = ""
    score: float | None = None
    target: str = ""


def tidy(examples: Sequence[Example]) -> list[Example]:
    """In time order where every post has a time, with the usual label spellings made one."""
    labels = [fold(example.label).strip() for example in examples]
    used = set(labels) - {""}
    names = next((n for n in _NUMBERINGS if len(used) > 1 and used <= set(n)), _NAMES)
    if used == {"0", "2"}:
        names = _NAMES
    renamed = [
        example._replace(label=names.get(label, label))
        for example, label in zip(examples, labels, strict=True)
    ]
    if all(example.post.created_at for example in renamed):
        renamed.sort(key=lambda example: example.post.created_at or 0)
    return renamed


def classes_of(examples: Sequence[Example]) -> list[str]:
    used = {example.label for example in examples} - {""}
    return [name for name in LABELS if name in used] if used <= set(LABELS) else sorted(used)


def has_scores_only(examples: Sequence[Example]) -> bool:
    """Whether these are for regression. Where there are labels too, the labels count."""
    return not classes_of(examples) and any(example.score is not None for example in examples)


def is_marked(example: Example) -> bool:
    return bool(example.label) or example.score is not None


def check_classes(examples: Sequence[Example], known: Sequence[str]) -> None:
    if strange := [name for name in classes_of(examples) if name not in known]:
        raise MoodvaneError(
            f"the labels {', '.join(strange[:8])} are not among the model's classes "
            f"({', '.join(known)}): rename them in the file"
        )


def in_share(example: Example, share: float) -> bool:
    """Whether an example is in a fixed share of all, which takes whole threads or authors."""
    post = example.post
    group = post.conversation_id or post.author or fold(post.text)
    return xxh3_64_intdigest(group.encode()) < share * 2**64


def split(examples: Sequence[Example], share: float) -> tuple[list[Example], list[Example]]:
    """The rest, and a held-out share. A thread, an author or a text is never on both sides.

    A post of the share that has one of those in common with the rest is on neither.
    """
    rest = [example for example in examples if not in_share(example, share)]
    met = {tie for example in rest for tie in _ties(example.post)}
    return rest, [e for e in examples if in_share(e, share) and met.isdisjoint(_ties(e.post))]


def _ties(post: Post) -> list[tuple[str, str]]:
    text = " ".join(words(nearest_words(post, str.strip)))
    ties = {"thread": conversation_of(post), "author": post.author, "text": text}
    return [tie for tie in ties.items() if tie[1]]
