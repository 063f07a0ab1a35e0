"""Writes the answer to a question as a file."""

from pathlib import Path

from ..analysis.questions import TABLES
from ..analysis.scope import Scope
from .files import open_writer


def export(scope: Scope, table: str, path: Path | str) -> int:
    """Writes one of TABLES in the format of the path's suffix, and returns how many rows it had."""
    question, rows = TABLES[table], 0
    with open_writer(path, question.row_type) as write:
        for batch in question.batches(scope):
            write(batch)
            rows += len(batch)
    return rows
