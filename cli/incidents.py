"""moodvane incidents"""

from argparse import ArgumentParser, Namespace

from .asking import add_query_arguments, open_scope, print_table

SHARED_FLAGS = "store json"
COLUMNS = ("id", "time", "resolved", "kind", "observed", "expected", "acknowledged", "topic")


def add_arguments(parser: ArgumentParser) -> None:
    add_query_arguments(parser, ["incidents"])


def run(args: Namespace) -> None:
    with open_scope(args, "incidents", needs="workspace") as scope:
        print_table(args, scope, "incidents", COLUMNS)
