"""`moodvane distil`: the recipe of the shipped models, for one language."""

import argparse
from pathlib import Path

from ..api.labelled import data_in
from ..models import model_folder
from ..models.evaluation import evaluate
from ..models.model import Model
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
    from ..models.recipe.distil import distil
    from ..models.recipe.stages import Recipe

    data, base = data_in(args.data, args.language), args.base and model_folder(args.base)
    distil(Recipe(data, args.language, args.work / args.language, args.variations), args.out, base)
    models = {args.language: Model(args.out)}
    for source in PLANS[args.language].labelled:
        print(f"{source.name} (dev): {headline(evaluate(models, data.parts(source.name)['dev']))}")
