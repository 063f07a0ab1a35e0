"""moodvane export"""

import json
from argparse import ArgumentParser, Namespace

from ..analysis.questions import TABLES
from ..api.export import export
from ..api.files import check_suffix
from .asking import add_query_arguments, open_scope
from .options import say

SHARED_FLAGS = "store json"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("kind", nargs="?", choices=TABLES, default="posts", help="what to write (default: posts)")
    add("--out", "-o", default="-", metavar="FILE", help=".csv, .jsonl or .parquet; else stdout")
    add_query_arguments(parser, TABLES)


def run(args: Namespace) -> None:
    check_suffix(args.out)
    with open_scope(args, args.kind) as scope:
        rows = export(scope, args.kind, args.out)
        if warning := TABLES[args.kind].warning(scope):
            say(warning)
    if args.out == "-":
        return
    if args.json:
        print(json.dumps({"file": args.out, "rows": rows}))
    else:
        say(f"Wrote {rows:,} rows to {args.out}")
