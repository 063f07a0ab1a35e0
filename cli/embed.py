"""`moodvane embed`: word vectors from archives, in word2vec format."""

import argparse
import json
from functools import partial
from pathlib import Path

from tqdm import tqdm

from ..api.embed import Method, embed
from ..core.errors import MoodvaneError
from ..ingest.archives import Archives
from ..models.embeddings.cw2vec import cw2vec
from ..models.embeddings.radicals import radical_embedding, read_lexicon
from ..models.embeddings.strokes import read_strokes
from ..models.embeddings.word2vec import Options, word2vec
from .options import reading_options, say

SHARED_FLAGS = "files json reading"
METHODS = ("skip-gram", "cbow", "cw2vec", "radical", "transformer")
# The options that only one method has.
ONLY_FOR = {
    "strokes": "cw2vec",
    "lexicon": "radical",
    "radicals_only": "radical",
    "transformer": "transformer",
}
# Each option of training: its meaning and its largest value.
NUMBERS = {
    "width": ("numbers in a vector", 1024),
    "window": ("neighbours on each side of a word", 100),
    "min_count": ("leave out words that occur less often", 1_000_000),
    "epochs": ("passes over the text", 1000),
    "threads": ("with 1, a seed always gives the same vectors", 1024),
    "seed": ("of the random numbers", 2**31),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, help="text, or binary if it ends .bin")
    parser.add_argument("--method", choices=METHODS, default=METHODS[0])
    parser.add_argument(
        "--strokes", type=Path, metavar="FILE", help="cw2vec: Conway's or Rime's stroke table"
    )
    parser.add_argument(
        "--lexicon",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="radical: sentiment words, which make the embedding sentic; may be repeated",
    )
    parser.add_argument(
        "--radicals-only", action="store_true", help="radical: don't fuse with character vectors"
    )
    parser.add_argument(
        "--transformer", metavar="NAME", help="transformer: a Hugging Face name, or a folder"
    )
    for name, (meaning, _) in NUMBERS.items():
        default = getattr(Options, name)
        parser.add_argument(
            _flag(name), type=int, default=default, metavar="N", help=f"{meaning} ({default})"
        )


def run(args: argparse.Namespace) -> None:
    # Everything that can be refused is, before the long part.
    train = _method(args, _options(args))
    if args.out.is_dir() or not args.out.parent.is_dir():
        raise MoodvaneError(f"--out {args.out} must name a file in a folder that exists")
    if any(Path(file).resolve() == args.out.resolve() for file in args.files):
        raise MoodvaneError(f"--out {args.out} is one of the inputs: choose another name")
    say(f"Reading the files, then training {args.method}")
    archives = Archives(args.files, reading_options(args), need_time=False)
    with tqdm(total=archives.size, unit="B", unit_scale=True, desc="Reading", disable=None) as bar:
        found = embed(archives, args.out, train, bar.update)
    if args.json:
        print(json.dumps(found | {"out": str(args.out)}))
    else:
        print(f"Read {found['read']:,} rows, of which {found['rejected']:,} were rejected")
        print(f"Wrote {found['vectors']:,} vectors. Use them with --embeddings {args.out}")


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _options(args: argparse.Namespace) -> Options:
    for name, (_, largest) in NUMBERS.items():
        least = 0 if name == "seed" else 1
        if not least <= getattr(args, name) <= largest:
            raise MoodvaneError(f"{_flag(name)} must be from {least} to {largest:,}")
    return Options(**{name: getattr(args, name) for name in NUMBERS})


def _method(args: argparse.Namespace, options: Options) -> Method:
    for name, method in ONLY_FOR.items():
        if getattr(args, name) and args.method != method:
            raise MoodvaneError(f"{_flag(name)} needs --method {method}")
    if args.method == "cw2vec":
        if not args.strokes:
            raise MoodvaneError(
                "cw2vec needs --strokes FILE: codepoint-character-sequence.txt from "
                "https://github.com/stroke-input/stroke-input-data, or "
                "/usr/share/rime-data/stroke.dict.yaml from Debian's rime-data-stroke"
            )
        return partial(cw2vec, options=options, table=read_strokes(args.strokes))
    if args.method == "radical":
        lexicon = [word for path in args.lexicon for word in read_lexicon(path)]
        return partial(
            radical_embedding, options=options, lexicon=lexicon, hierarchical=not args.radicals_only
        )
    if args.method == "transformer":
        from ..models.embeddings.transformer import from_transformer

        if not args.transformer:
            raise MoodvaneError("name one with --transformer, such as FacebookAI/roberta-base")
        return partial(from_transformer, options=options, name=args.transformer)
    return partial(word2vec, options=options, cbow=args.method == "cbow")
