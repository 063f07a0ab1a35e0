"""Reads labelled files as examples to train or measure a model on."""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ..core.errors import MoodvaneError
from ..ingest.archives import Archives
from ..ingest.labelled import read_labelled
from ..ingest.options import ReadOptions
from ..models.examples import Example, has_scores_only, tidy
from ..models.recipe.corpus import Data


def examples_in(files: Sequence[str | Path], options: ReadOptions) -> list[Example]:
    found = read_labelled(files, options)
    places = {row.reason: row.place for row in reversed(found.rejected)}
    for reason, count in Counter(row.reason for row in found.rejected).items():
        print(f"left out {count:,} rows: {reason} (first at {places[reason]})", file=sys.stderr)
    examples = tidy([Example(row.post, row.label, row.score, row.target) for row in found.rows])
    if has_scores_only(examples) and not all(abs(e.score or 0) <= 1 for e in examples):
        raise MoodvaneError(
            "scores must be from -1 to 1: rescale them, or read them as classes with "
            "--map label=COLUMN"
        )
    return examples


def data_in(folder: Path, language: str) -> Data:
    """The data folder that the shipped models are made from."""
    return Data(
        folder,
        language,
        read_labelled=lambda path: examples_in([path], ReadOptions()),
        read_posts=lambda path: Archives([path], ReadOptions(), need_time=False).posts(),
    )
