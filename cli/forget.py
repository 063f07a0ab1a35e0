"""moodvane forget"""

import argparse
import json

from ..api.forget import forget
from ..core.errors import MoodvaneError
from .options import read_config, say

SHARED_FLAGS = "json store"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It looks in every workspace, unless --workspace names one."
    parser.add_argument("--post", action="append", default=[], metavar="ID", help="a post's id")
    parser.add_argument(
        "--author", action="append", default=[], metavar="ID", help="an author's id or handle"
    )
    parser.add_argument(
        "--all", action="store_true", help="remove the whole workspace that --workspace names"
    )


def run(args: argparse.Namespace) -> None:
    if not all([*args.post, *args.author]) or args.all == bool(args.post or args.author):
        raise MoodvaneError("say what to forget: --post ID, --author ID, or --workspace NAME --all")
    if args.all and not args.workspace:
        raise MoodvaneError("--all needs --workspace NAME")
    results = forget(read_config(args), args.workspace, args.post, args.author, args.all)
    removed = {name: result.removed for name, result in results.items()}
    total, cleaned = sum(removed.values()), sum(result.cleaned for result in results.values())
    if args.json:
        print(json.dumps({"removed": total, "cleaned": cleaned, "workspaces": removed}))
        return
    for name, result in results.items():
        if result.removed:
            print(f"Removed {_posts(result.removed)} from workspace {name}.")
        if result.cleaned:
            print(f"Cleaned {_posts(result.cleaned)} that carried the words, in workspace {name}.")
    if not total and not cleaned:
        say("No stored post has that id or author.")


def _posts(number: int) -> str:
    return f"{number:,} post{'s' * (number != 1)}"
