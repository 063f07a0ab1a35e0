"""moodvane forget"""

import argparse
import json
import shutil
import sys

from ..core.errors import MoodvaneError
from ..store.redis.forgetting import forget, rewrite_log
from ..store.store import Store, workspace_names
from .options import (
    add_json_argument,
    add_store_arguments,
    open_store,
    read_config,
    workspace_folder,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It looks in every workspace, unless --workspace names one."
    parser.add_argument("--post", action="append", default=[], metavar="ID", help="a post's id")
    parser.add_argument(
        "--author", action="append", default=[], metavar="ID", help="an author's id or handle"
    )
    parser.add_argument(
        "--all", action="store_true", help="remove the whole workspace that --workspace names"
    )
    add_json_argument(parser)
    add_store_arguments(parser)


def run(args: argparse.Namespace) -> None:
    if not all([*args.post, *args.author]) or args.all == bool(args.post or args.author):
        raise MoodvaneError("say what to forget: --post ID, --author ID, or --workspace NAME --all")
    if args.all and not args.workspace:
        raise MoodvaneError("--all needs --workspace NAME")
    config, removed = read_config(args), {}
    with open_store(config, pipeline=args.all) as opened:
        names = workspace_names(opened.redis)
        if not names or args.workspace not in (None, *names):
            where = config.store.data_dir if not config.store.redis else "this Redis"
            raise MoodvaneError(f"the workspaces in {where} are: {', '.join(names) or 'none'}")
        for name in [args.workspace] if args.workspace else names:
            store, folder = Store(opened.redis, name, config.store), workspace_folder(config, name)
            if args.all:
                removed[name] = store.status().counts.accepted
                store.drop()
            else:
                removed[name] = forget(store, args.post, args.author)
            shutil.rmtree(folder if args.all else folder / "spill", ignore_errors=True)
        rewrite_log(opened)

    total = sum(removed.values())
    if args.json:
        print(json.dumps({"removed": total, "workspaces": removed}))
        return
    for name, number in removed.items():
        if number:
            print(f"Removed {number:,} post{'s' * (number != 1)} from workspace {name}.")
    if not total:
        print("No stored post has that id or author.", file=sys.stderr)
