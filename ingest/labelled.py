"""Posts with their labels or scores, for training and evaluation."""

import math
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from ..core.errors import MoodvaneError
from ..core.post import Post
from .archives import Archives
from .batch import Rejected
from .options import ReadOptions


class Labelled(Struct, gc=False):
    """A post with neither label nor score is context for the others."""

    post: Post
    # As the file spells it.
    label: str = ""
    score: float | None = None
    target: str = ""


class LabelledPosts(Struct):
    rows: list[Labelled] = []
    rejected: list[Rejected] = []


def _score(text: str) -> float | None:
    try:
        score = float(text.replace(",", "."))
    except ValueError:
        return None
    return score if math.isfinite(score) else None


def read_labelled(names: Iterable[str | Path], options: ReadOptions | None = None) -> LabelledPosts:
    archives = Archives(names, options, need_time=False, labelled=True)
    found = LabelledPosts()
    for batch in archives.batches():
        found.rejected += batch.rejected
        found.rows += [
            Labelled(post, label.strip(), _score(score) if score else None, target.strip())
            for post, (label, score, target) in zip(batch.posts, batch.labels, strict=True)
        ]
    if not any(row.label or row.score is not None for row in found.rows):
        first = next(file for file in archives.findings if not file.passed_over)
        raise MoodvaneError(
            f"{first.name}: found no labels or scores. Name their column with --map label=COLUMN "
            f"or --map score=COLUMN. Its columns: {', '.join(map(repr, first.columns))}"
        )
    return found
