"""Who posts, how much, and with what sentiment."""

from collections.abc import Iterator
from datetime import datetime

import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from ..core.post import CLASSES, LABELS
from ..core.scored import UNSCORED
from ..store.toward import TopicMeasure
from .scope import Scope

ROWS_AT_ONCE = 5_000
# Posts wait until there are this many, or as many as there are authors, and are then added up.
POSTS_AT_ONCE = 1_000_000

# How each column of two rows of one author is joined.
_JOINS = {"author_name": "last", "posts": "sum", **dict.fromkeys(CLASSES, "sum")}
_JOINS |= {"first": "min", "last": "max"}


class AuthorRow(Struct):
    author: str
    platform: str
    author_name: str | None
    posts: int
    negative: int
    neutral: int
    positive: int
    unscored: int
    first: datetime
    last: datetime


def author_rows(scope: Scope) -> Iterator[list[AuthorRow]]:
    """Each author's posts by their label in the topic, counted exactly, the most active first."""
    tables: list[pa.Table] = []
    waiting, measure = 0, scope.selection().measure(scope.store.topics)
    columns = ["author", "platform", "author_name", *measure.columns]
    for table in scope.store.posts.tables(scope.selection(), columns):
        tables.append(_as_authors(table.filter(pc.field("author") != ""), measure))
        if (waiting := waiting + len(table)) >= max(POSTS_AT_ONCE, len(tables[0])):
            tables, waiting = [_joined(tables)], 0
    if not tables:
        return
    # Most authors have one post. Their first times part them far quicker than their names would.
    keys = [
        ("posts", "descending"),
        *((name, "ascending") for name in ("first", "author", "platform")),
    ]
    order = pc.sort_indices(authors := _joined(tables).combine_chunks(), keys)
    for at in range(0, len(order), ROWS_AT_ONCE):
        values = authors.take(order[at : at + ROWS_AT_ONCE]).to_pydict()
        values |= {name: map(scope.local, values[name]) for name in ("first", "last")}
        yield list(map(AuthorRow, *(values[name] for name in AuthorRow.__struct_fields__)))


def _as_authors(posts: pa.Table, measure: TopicMeasure) -> pa.Table:
    """An author's row for each post."""
    labels, name = measure.read(posts).labels, posts["author_name"]
    codes = [*range(len(LABELS)), UNSCORED]
    counts = {
        label: (labels == code).astype(int) for label, code in zip(CLASSES, codes, strict=True)
    }
    return pa.table(
        {
            "author": posts["author"],
            "platform": posts["platform"],
            "author_name": pc.if_else(pc.equal(name, ""), None, name),
            "posts": sum(counts.values()),
            **counts,
            "first": posts["time"],
            "last": posts["time"],
        }
    )


def _joined(tables: list[pa.Table]) -> pa.Table:
    groups = pa.concat_tables(tables).group_by(["author", "platform"], use_threads=False)
    return groups.aggregate(list(_JOINS.items())).rename_columns(tables[0].column_names)
