"""The flags of the commands that put a question to a workspace, and how they print a table."""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from itertools import chain
from typing import Literal

import msgspec

from ..analysis.query import WorkspaceQuery
from ..analysis.questions import QUESTIONS
from ..analysis.scope import Scope
from ..api.python import open_workspace
from ..core.errors import MoodvaneError, ParameterError
from ..core.parameters import schema_of
from ..core.text import printable
from ..store.redis.connection import explained_errors
from .options import read_config

_FLAGS = {name: f"--{name.replace('_', '-')}" for name in WorkspaceQuery.__struct_fields__}
_FLAGS |= {"start": "--from", "end": "--to"}


def add_query_arguments(parser: ArgumentParser, questions: Iterable[str]) -> None:
    """Adds a flag for each parameter of these questions."""
    for name in dict.fromkeys(chain(*(QUESTIONS[one].parameters for one in questions))):
        schema = schema_of(WorkspaceQuery, name)
        parser.add_argument(
            _FLAGS[name],
            dest=name,
            action="append" if schema.get("type") == "array" else "store",
            choices=schema.get("enum"),
            help=schema["description"].replace("%", "%%"),
        )


@contextmanager
def open_scope(
    args: Namespace, question: str, needs: Literal["posts", "workspace", None] = "posts"
) -> Iterator[Scope]:
    given = {name: value for name, value in vars(args).items() if name in _FLAGS}
    try:
        with (
            open_workspace(read_config(args), needs == "workspace") as workspace,
            explained_errors(),
        ):
            scope = workspace.scope(question, given)
            if needs == "posts" and scope.status.newest is None:
                raise MoodvaneError(
                    f"workspace {workspace.name!r} has no posts: run `moodvane replay` or "
                    "`moodvane run` first, or name another --data-dir or --workspace"
                )
            yield scope
    except ParameterError as error:
        with_flags = re.sub(r"`(\w+)`", lambda name: _FLAGS.get(name[1], name[0]), str(error))
        raise MoodvaneError(with_flags) from None


def print_table(args: Namespace, scope: Scope, question: str, columns: Sequence[str]) -> None:
    """Prints these columns, or with --json every one. Put text that may be wide last."""
    rows = list(chain.from_iterable(QUESTIONS[question].batches(scope)))
    if args.json or not rows:
        print(msgspec.json.encode(rows).decode() if args.json else f"No {question}.")
        return
    lines = [columns, *([_cell(getattr(row, name)) for name in columns] for row in rows)]
    widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
    for cells in lines:
        print("  ".join(map(str.ljust, cells, widths)).rstrip())


def _cell(value: object) -> str:
    match value:
        case None:
            return "-"
        case bool():
            return "yes" if value else "no"
        case datetime():
            return value.isoformat(timespec="minutes")
        case int() | float():
            return f"{value:,}".removesuffix(".0")
    return printable(str(value))
