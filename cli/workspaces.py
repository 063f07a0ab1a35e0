"""moodvane workspaces"""

from argparse import ArgumentParser, Namespace

from .asking import add_query_arguments, open_scope, print_table

SHARED_FLAGS = "store json"
COLUMNS = ("kind", "accepted", "rejected", "first", "newest", "name", "title")


def add_arguments(parser: ArgumentParser) -> None:
    add_query_arguments(parser, ["workspaces"])


def run(args: Namespace) -> None:
    with open_scope(args, "workspaces", needs=None) as scope:
        print_table(args, scope, "workspaces", COLUMNS)
