"""moodvane report"""

from argparse import ArgumentParser, Namespace

import msgspec
from msgspec.structs import asdict

from ..analysis.brief import brief
from ..api.files import whole_file
from ..core.errors import MoodvaneError
from ..dashboard.report import report_on
from .asking import add_query_arguments, open_scope
from .options import read_config, say

SHARED_FLAGS = "store json"


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "With --json it also prints the brief's figures."
    add = parser.add_argument
    add("--out", "-o", default="report.html", metavar="FILE", help="default: report.html")
    add("--ui", choices=("en", "zh"), help="its language (default: [dashboard], else en)")
    add_query_arguments(parser, ["report"])


def run(args: Namespace) -> None:
    if not args.out.lower().endswith((".html", ".htm")):
        raise MoodvaneError(f"{args.out}: the report is HTML, so end its name in .html")
    with open_scope(args, "report") as scope:
        with whole_file(args.out) as file:
            file.write(report_on(scope, args.ui or read_config(args).dashboard.language).encode())
        if args.json:
            print(msgspec.json.encode({"file": args.out} | asdict(brief(scope))).decode())
        else:
            say(f"Wrote {args.out}")
