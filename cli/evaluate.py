"""`moodvane evaluate`: measure a model on labelled posts."""

import argparse

import msgspec

from ..api.labelled import examples_in
from ..api.opening import chosen_models
from ..models.evaluation import judge
from .labelled import report
from .options import read_config, reading_options

SHARED_FLAGS = "model config json reading"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="posts with a label or a score")
    parser.add_argument("--no-context", action="store_true", help="score each post alone")


def run(args: argparse.Namespace) -> None:
    models = chosen_models(read_config(args))
    result = judge(
        models, examples_in(args.files, reading_options(args)), context=not args.no_context
    )
    print(msgspec.json.encode(result).decode() if args.json else report(result))
