"""moodvane report"""

import json
import sys
from argparse import ArgumentParser, Namespace

from ..api.files import whole_file
from ..core.errors import MoodvaneError
from ..dashboard.report import report
from .view import add_view_arguments, open_scope


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", "-o", default="report.html", metavar="FILE", help="default: report.html")
    add("--ui", choices=("en", "zh"), help="its language (default: [dashboard], else en)")
    add_view_arguments(parser)


def run(args: Namespace) -> None:
    if not args.out.lower().endswith((".html", ".htm")):
        raise MoodvaneError(f"{args.out}: the report is HTML, so end its name in .html")
    with open_scope(args, ui=args.ui) as scope, whole_file(args.out) as file:
        file.write(report(scope).encode())
    if args.json:
        print(json.dumps({"file": args.out}))
    else:
        print(f"Wrote {args.out}", file=sys.stderr)
