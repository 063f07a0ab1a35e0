"""`moodvane evaluate`: measure a model on labelled posts."""

import argparse

import msgspec

from ..models.evaluation import judge
from .labelled import read_examples, report
from .model_options import add_model_arguments, chosen_models
from .reading import add_reading_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="posts with a label or a score")
    parser.add_argument("--no-context", action="store_true", help="score each post alone")
    add_model_arguments(parser)
    add_reading_arguments(parser)


def run(args: argparse.Namespace) -> None:
    models = chosen_models(args)
    result = judge(models, read_examples(args), context=not args.no_context)
    print(msgspec.json.encode(result).decode() if args.json else report(result))
