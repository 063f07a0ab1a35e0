"""Trains a model twice: without some posts, to measure it on them, and then on all of them."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .. import open_model
from ..evaluation import Evaluation, ScoreFigures, judge
from ..examples import Example, is_marked, split
from .ordinary import missing_posts
from .train import LEAST_EXAMPLES

# Writes a model, trained on these examples, into the folder.
Train = Callable[[Sequence[Example], Path], None]


@dataclass
class Measured:
    """Figures on the held-out posts: "held out", or for an adapted model "before" and "after"."""

    figures: dict[str, Evaluation | ScoreFigures] = field(default_factory=dict)
    # How many of those posts stand in for the ones that a file of mistakes leaves out.
    ordinary: int = 0


def train_and_measure(
    train: Train, examples: Sequence[Example], share: float, folder: Path, base: Path | None
) -> Measured:
    """Leave a model of all the examples in `folder`. Too few examples aren't measured."""
    rest, held_out = split(examples, share)
    measured = Measured()

    def measure(name: str, folder: Path) -> None:
        model = open_model(folder)
        measured.figures[name] = judge({model.manifest.language: model}, held_out)

    if any(map(is_marked, held_out)) and sum(map(is_marked, rest)) >= 2 * LEAST_EXAMPLES:
        train(rest, folder)
        if base:
            held_out += (ordinary := missing_posts(open_model(base), held_out))
            measured.ordinary = len(ordinary)
            measure("before", base)
        else:
            # A class too rare to be in the rest could not be judged.
            learnt = {"", *(example.label for example in rest)}
            held_out = [example for example in held_out if example.label in learnt]
        measure("after" if base else "held out", folder)
        print("training again, on the held-out posts too", file=sys.stderr)
    train(examples, folder)
    return measured
