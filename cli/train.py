"""`moodvane train`: a new model from labelled posts, or an existing one adapted to them."""

import argparse
import sys
from pathlib import Path

import msgspec

from ..core.errors import MoodvaneError
from ..models import model_folder
from ..models.examples import Example, split
from ..models.model import Model
from .labelled import headline, judge, read_examples
from .reading import add_reading_arguments

MOST_EPOCHS = 1000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="posts with a label or a score")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the new model")
    start = parser.add_mutually_exclusive_group()
    start.add_argument(
        "--arch",
        default="context-cnn",
        help="context-cnn (the default), text-cnn, cnn-bilstm-attention, cnn, lstm, bilstm or "
        "dlma-cnn",
    )
    start.add_argument("--from", dest="base", metavar="MODEL", help="adapt en, zh or a folder")
    parser.add_argument(
        "--embeddings",
        action="append",
        metavar="FILE",
        help="start from these word vectors, or a model's (en, zh or a folder); several are joined",
    )
    parser.add_argument(
        "--held-out",
        type=float,
        default=0.15,
        metavar="SHARE",
        help="the share of posts to measure on (0.15); a new model then learns from them too",
    )
    parser.add_argument("--epochs", type=int, metavar="N", help="default: by the number of posts")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    add_reading_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from ..models.training.start import joined, read_embeddings
    from ..models.training.train import LEAST_EXAMPLES, adapt, train

    base = model_folder(args.base) if args.base else None
    _check(args, base)
    vectors = joined(list(map(read_embeddings, args.embeddings))) if args.embeddings else None
    examples = read_examples(args)
    rest, held_out = split(examples, args.held_out)
    if not _marked(held_out) or _marked(rest) < 2 * LEAST_EXAMPLES:
        rest, held_out = examples, []

    results = {}

    def measure(name: str, folder: Path) -> None:
        if held_out:
            model = Model(folder)
            results[name] = judge({model.manifest.language: model}, held_out)

    if base:
        measure("before", base)
        adapt(rest, base, args.out, args.seed, args.epochs)
        measure("after", args.out)
    else:
        if held_out:
            train(rest, args.arch, args.out, args.seed, vectors, args.epochs)
            # A class too rare to be in the rest could not be judged.
            learnt = {"", *(example.label for example in rest)}
            held_out = [example for example in held_out if example.label in learnt]
            measure("held out", args.out)
            print("training again, on the held-out posts too", file=sys.stderr)
        train(examples, args.arch, args.out, args.seed, vectors, args.epochs)
    if args.json:
        print(msgspec.json.encode({"model": str(args.out), **results}).decode())
        return
    for name, result in results.items():
        print(f"{name:>8}: {headline(result)} on {result.posts:,} held-out posts")
    print(f"Wrote {args.out}. Use it with --model {args.out}")


def _marked(examples: list[Example]) -> int:
    return sum(bool(example.label) or example.score is not None for example in examples)


def _check(args: argparse.Namespace, base: Path | None) -> None:
    from ..models.networks import ARCHITECTURES

    if args.arch not in ARCHITECTURES:
        raise MoodvaneError(f"--arch is one of {', '.join(ARCHITECTURES)}, not {args.arch}")
    if base and base.resolve() == args.out.resolve():
        raise MoodvaneError("--out would overwrite the model that --from names: choose another")
    if base and args.embeddings:
        raise MoodvaneError("--embeddings starts a new model, and --from keeps that model's words")
    if args.out.is_file():
        raise MoodvaneError(f"--out {args.out} is a file, and a model is a folder")
    if not 0 <= args.held_out <= 0.5:
        raise MoodvaneError("--held-out must be from 0 to 0.5")
    if args.epochs is not None and not 1 <= args.epochs <= MOST_EPOCHS:
        raise MoodvaneError(f"--epochs must be from 1 to {MOST_EPOCHS:,}")
    if not 0 <= args.seed < 2**31:
        raise MoodvaneError("--seed must be from 0 to 2,147,483,647")
