"""`moodvane distil`: the recipe of the shipped models, for one language."""

import argparse
from pathlib import Path

from ..models.recipe.plan import PLANS
from .labelled import headline


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("language", choices=PLANS)
    parser.add_argument("--data", type=Path, required=True, metavar="DIR", help="the data folder")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the new model")
    parser.add_argument(
        "--from",
        dest="base",
        metavar="MODEL",
        help="keep this model's mood, and make only its heads and its toward network",
    )
    parser.add_argument(
        "--work", type=Path, default=Path(".cache/distil"), metavar="DIR", help="the stages' cache"
    )
    parser.add_argument(
        "--variations", type=int, default=2_000_000, metavar="N", help="made-up texts to learn from"
    )


def run(args: argparse.Namespace) -> None:
    from ..api.training import distil_model

    arguments = args.language, args.data, args.out, args.work, args.variations, args.base
    for name, figures in distil_model(*arguments):
        print(f"{name} (dev): {headline(figures)}")
