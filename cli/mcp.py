"""moodvane mcp"""

from argparse import ArgumentParser, Namespace

from .options import read_config

SHARED_FLAGS = "store model"


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "Your assistant starts it, and talks to it over standard input and output."


def run(args: Namespace) -> None:
    from ..api.mcp_server import serve  # late, so that --help works without the extra

    serve(read_config(args))
