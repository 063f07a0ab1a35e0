"""`moodvane distil`: the recipe of the shipped models, for one language."""

import argparse
from pathlib import Path

from ..ingest.archives import Archives
from ..ingest.options import ReadOptions
from ..models.evaluation import evaluate
from ..models.model import Model
from ..models.recipe.corpus import Data
from ..models.recipe.plan import PLANS
from .labelled import examples_in, headline


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("language", choices=PLANS)
    parser.add_argument("--data", type=Path, required=True, metavar="DIR", help="the data folder")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the new model")
    parser.add_argument(
        "--work", type=Path, default=Path(".cache/distil"), metavar="DIR", help="the stages' cache"
    )
    parser.add_argument(
        "--variations", type=int, default=2_000_000, metavar="N", help="made-up texts to learn from"
    )


def data_in(folder: Path, language: str) -> Data:
    return Data(
        folder,
        language,
        read_labelled=lambda path: examples_in([path], ReadOptions()),
        read_posts=lambda path: Archives([path], ReadOptions(), need_time=False).posts(),
    )


def run(args: argparse.Namespace) -> None:
    from ..models.recipe.finish import finish
    from ..models.recipe.stages import Recipe

    data = data_in(args.data, args.language)
    finish(Recipe(data, args.language, args.work / args.language, args.variations), args.out)
    models = {args.language: Model(args.out)}
    for source in PLANS[args.language].labelled:
        print(f"{source.name} (dev): {headline(evaluate(models, data.parts(source.name)['dev']))}")
