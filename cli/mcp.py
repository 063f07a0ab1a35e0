"""moodvane mcp"""

from argparse import ArgumentParser, Namespace

from .options import add_model_argument, add_store_arguments, read_config


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "Your assistant starts it, and talks to it over standard input and output."
    add_store_arguments(parser)
    add_model_argument(parser)


def run(args: Namespace) -> None:
    from ..api.mcp_server import serve  # late, so that --help works without the extra

    serve(read_config(args))
