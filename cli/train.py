"""`moodvane train`: a new model from labelled posts, or an existing one adapted to them."""

import argparse
from pathlib import Path

import msgspec

from ..core.errors import MoodvaneError
from .labelled import headline
from .options import reading_options

SHARED_FLAGS = "json reading"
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
        help="the share of posts to measure on (0.15); the model then learns from them too",
    )
    parser.add_argument("--epochs", type=int, metavar="N", help="default: by the number of posts")
    parser.add_argument("--seed", type=int, default=0)


def run(args: argparse.Namespace) -> None:
    from ..api.training import train_model

    _check(args)
    measured = train_model(
        args.files,
        reading_options(args),
        args.out,
        arch=args.arch,
        base=args.base,
        embeddings=args.embeddings or (),
        held_out=args.held_out,
        epochs=args.epochs,
        seed=args.seed,
    )
    if args.json:
        result = {"model": str(args.out), **measured.figures, "ordinary": measured.ordinary}
        print(msgspec.json.encode(result).decode())
        return
    for name, figures in measured.figures.items():
        print(f"{name:>8}: {headline(figures)} on {figures.posts:,} held-out posts")
    if measured.ordinary:
        print(
            f"Most of these labels correct the model, so {measured.ordinary:,} of those posts are "
            "ordinary ones, which it is taken to have had right.\nFor its true accuracy, run "
            "`moodvane evaluate` on posts that were labelled at random."
        )
    print(f"Wrote {args.out}. Use it with --model {args.out}")


def _check(args: argparse.Namespace) -> None:
    if args.base and args.embeddings:
        raise MoodvaneError("--embeddings starts a new model, and --from keeps that model's words")
    if args.out.is_file():
        raise MoodvaneError(f"--out {args.out} is a file, and a model is a folder")
    if not 0 <= args.held_out <= 0.5:
        raise MoodvaneError("--held-out must be from 0 to 0.5")
    if args.epochs is not None and not 1 <= args.epochs <= MOST_EPOCHS:
        raise MoodvaneError(f"--epochs must be from 1 to {MOST_EPOCHS:,}")
    if not 0 <= args.seed < 2**31:
        raise MoodvaneError("--seed must be from 0 to 2,147,483,647")
