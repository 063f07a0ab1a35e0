"""`moodvane score`: the sentiment of texts, or of lines of standard input.

A line of text is scored by itself. Lines that are posts in JSON make a stream, in which earlier
posts are the context of later ones.
"""

import argparse
import codecs
import sys
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING

import msgspec

from ..core.post import Post, ScoredPost
from ..core.text import printable
from ..models.explain import Explanation, explain_row
from ..models.memory import InMemoryHistory
from ..models.scorer import Scorer
from .model_options import add_model_arguments, chosen_models

if TYPE_CHECKING:
    from ..ingest.records import RecordDecoder

Result = tuple[ScoredPost, Explanation | None]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("texts", nargs="*", metavar="TEXT", help="default: standard input")
    parser.add_argument("--explain", action="store_true", help="show what drove each label")
    add_model_arguments(parser)


def run(args: argparse.Namespace) -> None:
    scorer, memory = Scorer(chosen_models(args)), InMemoryHistory()
    ids: dict[bytes, str] = {}

    def of_texts(texts: list[str]) -> list[Result]:
        results = scorer.score(texts)
        return [(post, scorer.explain(post) if args.explain else None) for post in results]

    def of_posts(posts: list[Post]) -> list[Result]:
        memory.remember(scores := scorer.score_posts(posts, memory.recall))
        if args.explain:
            ids.update(zip(scores.keys, (post.id for post in posts), strict=True))
        return [
            (post, explain_row(scorer, post, scores, row, ids) if args.explain else None)
            for row, post in enumerate(scores.scored_posts(posts))
        ]

    # Arguments that aren't valid in the locale arrive with lone surrogates.
    given = [text.encode(errors="replace").decode() for text in args.texts]
    show = _as_json if args.json else _as_text
    for lines in [given] if given else _waiting_lines():
        for kind, group in groupby(map(_post_or_text, lines), type):
            results = (of_texts if kind is str else of_posts)(list(group))  # type: ignore[arg-type]
            print("\n".join(show(*result) for result in results), flush=True)


def _waiting_lines() -> Iterator[list[str]]:
    """As many whole lines as have arrived: big batches from a file, prompt answers to a pipe."""
    encoding = "utf-8-sig" if sys.stdin.encoding == "utf-8" else sys.stdin.encoding
    chunks = iter(lambda: sys.stdin.buffer.read1(1 << 19), b"")  # type: ignore[union-attr]
    rest = ""
    for text in codecs.iterdecode(chunks, encoding, errors="replace"):
        *lines, rest = (rest + text).split("\n")
        yield [line.removesuffix("\r") for line in lines]
    yield [rest] if rest else []


@cache
def _decoder() -> "RecordDecoder":
    from ..ingest.records import RecordDecoder

    return RecordDecoder(need_time=False)


def _post_or_text(line: str) -> Post | str:
    if not (line.startswith(('{"', '{ "')) and line.rstrip().endswith("}")):
        return line
    batch = _decoder().decode(line, place="")
    if len(batch.posts) == 1:
        return batch.posts[0]
    reason = batch.rejected[0].reason if batch.rejected else "not one post"
    print(f"moodvane: unscored, {reason}: {printable(line[:80])}", file=sys.stderr)
    return ""


def _as_json(post: ScoredPost, why: Explanation | None) -> str:
    record = msgspec.to_builtins(post) | {"explanation": why} if why else post
    return msgspec.json.encode(record).decode()


def _as_text(post: ScoredPost, why: Explanation | None) -> str:
    chance = f"{getattr(post, post.label):.2f}" if post.label else "    "
    lines = [f"{post.label or 'unscored':<9}{chance}  {post.text}"]
    if why and why.alone and why.with_context:
        strongest = sorted(dict(why.words).items(), key=lambda pair: -abs(pair[1]))[:6]
        lines.append("  words:        " + ", ".join(f"{w} {x:+.1f}" for w, x in strongest))
        for name, scores in (("with context:", why.with_context), ("alone:", why.alone)):
            lines.append(f"  {name:<14}" + ", ".join(f"{k} {p:.2f}" for k, p in scores.items()))
        lines += [f"  {kind + ':':<14}{' '.join(ids)}" for kind, ids in why.context.items() if ids]
    return "\n".join(map(printable, lines))
