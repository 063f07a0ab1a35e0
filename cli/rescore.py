"""moodvane rescore"""

import argparse
import json

from tqdm import tqdm

from ..api.rescore import rescore
from .options import read_config

SHARED_FLAGS = "json model store"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Corrected labels stay. If it is stopped, the same command goes on from there."


def run(args: argparse.Namespace) -> None:
    with tqdm(desc="Scoring", unit=" posts", unit_scale=True, leave=False, disable=None) as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        workspace, scored = rescore(read_config(args), progress)
    if args.json:
        print(json.dumps({"workspace": workspace, "scored": scored}))
    elif scored:
        print(f"Scored {scored:,} post{'s' * (scored != 1)} again in workspace {workspace}.")
    else:
        print(f"Every post in workspace {workspace} has the current models' scores already.")
