"""`moodvane score`: the sentiment of texts, or of lines of standard input."""

import argparse
import sys

import msgspec

from ..api.opening import load_scorer
from ..api.score_lines import LineScorer, whole_lines
from ..core.post import ScoredPost, Sentiment
from ..core.text import printable
from ..models.explain import Explanation
from .options import read_config

SHARED_FLAGS = "model config json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("texts", nargs="*", metavar="TEXT", help="default: standard input")
    parser.add_argument(
        "--toward", default="", metavar="TERM", help="also score toward this word or phrase"
    )
    parser.add_argument("--explain", action="store_true", help="show what drove each label")


def run(args: argparse.Namespace) -> None:
    # Arguments that aren't valid in the locale arrive with lone surrogates.
    toward, *given = (text.encode(errors="replace").decode() for text in (args.toward, *args.texts))
    scorer = LineScorer(load_scorer(read_config(args)), toward, args.explain, _warn)
    # What has arrived so far: big batches from a file, prompt answers to a pipe.
    chunks = iter(lambda: sys.stdin.buffer.read1(1 << 19), b"")  # type: ignore[union-attr]
    show = _as_json if args.json else _as_text
    for lines in [given] if given else whole_lines(chunks, _input_encoding()):
        if lines:
            print("\n".join(show(*result) for result in scorer.score(lines)), flush=True)


def _input_encoding() -> str:
    return "utf-8-sig" if sys.stdin.encoding == "utf-8" else sys.stdin.encoding


def _warn(message: str) -> None:
    print(f"moodvane: {message}", file=sys.stderr)


def _as_json(post: ScoredPost, why: Explanation | None) -> str:
    record = msgspec.to_builtins(post) | {"explanation": why} if why else post
    return msgspec.json.encode(record).decode()


def _verdict(scored: ScoredPost | Sentiment) -> str:
    chance = f"{getattr(scored, scored.label):.2f}" if scored.label else "    "
    return f"{scored.label or 'unscored':<9}{chance}"


def _as_text(post: ScoredPost, why: Explanation | None) -> str:
    lines = [f"{_verdict(post)}  {post.text}"]
    lines += [f"  toward {name}: {_verdict(one)}".rstrip() for name, one in post.toward.items()]
    if why and post.label:
        lines.append(f"  emotion:      {post.emotion or 'none'}; genre: {post.genre or 'unknown'}")
    if why and why.alone and why.with_context:
        strongest = sorted(dict(why.words).items(), key=lambda pair: -abs(pair[1]))[:6]
        lines.append("  words:        " + ", ".join(f"{w} {x:+.1f}" for w, x in strongest))
        for name, scores in (("with context:", why.with_context), ("alone:", why.alone)):
            lines.append(f"  {name:<14}" + ", ".join(f"{k} {p:.2f}" for k, p in scores.items()))
        lines += [f"  {kind + ':':<14}{' '.join(ids)}" for kind, ids in why.context.items() if ids]
    return "\n".join(map(printable, lines))
