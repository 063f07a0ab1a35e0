"""`moodvane train`: a new model from labelled posts, or an existing one adapted to them."""

import argparse
from pathlib import Path

import msgspec

from ..core.errors import MoodvaneError
from ..models import model_folder
from ..models.evaluation import evaluate
from ..models.examples import split
from ..models.model import Model
from .labelled import headline, read_examples
from .reading import add_reading_arguments

HELD_OUT = 0.15


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="posts with a label column")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the new model")
    start = parser.add_mutually_exclusive_group()
    start.add_argument("--arch", default="context-cnn", help="the network (default: context-cnn)")
    start.add_argument("--from", dest="base", metavar="MODEL", help="adapt en, zh or a folder")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    add_reading_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from ..models.networks import ARCHITECTURES
    from ..models.training.train import adapt, train

    if args.arch not in ARCHITECTURES:
        raise MoodvaneError(f"--arch is one of {', '.join(ARCHITECTURES)}, not {args.arch}")
    base = model_folder(args.base) if args.base else None
    if base and base.resolve() == args.out.resolve():
        raise MoodvaneError("--out would overwrite the model that --from names: choose another")
    examples = read_examples(args)
    rest, held_out = split(examples, HELD_OUT)
    if not any(example.label for example in held_out):
        rest = examples

    results = {}

    def measure(name: str, folder: Path) -> None:
        model = Model(folder)
        if rest is not examples:
            results[name] = evaluate({model.manifest.language: model}, held_out)

    if base:
        measure("before", base)
        adapt(rest, base, args.out, args.seed)
    else:
        train(rest, args.arch, args.out, args.seed)
    measure("after" if base else "held out", args.out)
    if args.json:
        print(msgspec.json.encode({"model": str(args.out), **results}).decode())
        return
    for name, result in results.items():
        print(f"{name:>8}: {headline(result)} on {result.posts:,} held-out posts")
    print(f"Wrote {args.out}. Use it with --model {args.out}")
