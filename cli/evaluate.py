"""`moodvane evaluate`: measure a model on labelled posts."""

import argparse

import msgspec

from ..api.opening import chosen_models
from ..models.evaluation import judge
from .labelled import read_examples, report
from .options import read_config

SHARED_FLAGS = "model config json reading"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="posts with a label or a score")
    parser.add_argument("--no-context", action="store_true", help="score each post alone")


def run(args: argparse.Namespace) -> None:
    models = chosen_models(read_config(args))
    result = judge(models, read_examples(args), context=not args.no_context)
    print(msgspec.json.encode(result).decode() if args.json else report(result))
