"""moodvane export"""

import json
import sys
from argparse import ArgumentParser, Namespace

from ..api.files import check_suffix
from ..core.errors import MoodvaneError
from ..dashboard.export import KINDS, STEPS, export
from ..dashboard.scope import CLASSES
from .view import add_view_arguments, open_scope

# The options that mean nothing to each kind. Ignoring one would give a file that misleads.
_FOREIGN = {
    "posts": ("step",),
    "series": ("query", "label"),
    "corrections": ("step", "query", "label", "name", "start", "end", "platform", "language"),
}
_FLAGS = {"name": "topic", "start": "from", "end": "to"}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("kind", nargs="?", choices=KINDS, default="posts", help="what to write (default: posts)")
    add("--out", "-o", default="-", metavar="FILE", help=".csv, .jsonl or .parquet; else stdout")
    add("--query", help="only posts that match this topic query")
    add("--label", choices=CLASSES, help="only posts with this label")
    add("--step", choices=STEPS, help="the buckets of a series (default: the chart's)")
    add_view_arguments(parser)


def run(args: Namespace) -> None:
    check_suffix(args.out)
    for option in _FOREIGN[args.kind]:
        if vars(args)[option]:
            raise MoodvaneError(f"--{_FLAGS.get(option, option)} doesn't apply to {args.kind}")
    with open_scope(args, query=args.query, label=args.label) as scope:
        rows = export(scope, args.kind, args.out, STEPS.get(args.step))
        if args.kind == "posts" and scope.span[0] < scope.status.posts_from:
            since = scope.words.clock(scope.status.posts_from)
            print(f"Posts from before {since} have expired; series keep them.", file=sys.stderr)
    if args.out == "-":
        return
    if args.json:
        print(json.dumps({"file": args.out, "rows": rows}))
    else:
        print(f"Wrote {rows:,} rows to {args.out}", file=sys.stderr)
