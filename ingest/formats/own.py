"""Our own JSON Lines, when a line is exactly as documented. Any other is read as a flat row."""

from datetime import datetime
from typing import Annotated, Any

from msgspec import Meta
from msgspec.structs import astuple

from ...core.post import RECORD_VERSION, Post
from ..limits import MAX_COUNT
from .ids import clean_id, use_numeric_ids

Count = Annotated[int, Meta(ge=0, le=MAX_COUNT)]
_FIELDS = len(Post.__struct_fields__)


class Line(Post, forbid_unknown_fields=True, gc=False):
    """An unknown key may be a field under another name, which must not be dropped."""

    created_at: Annotated[datetime, Meta(tz=True)] | None = None
    likes: Count = 0
    reposts: Count = 0
    replies: Count = 0
    version: Annotated[int, Meta(ge=RECORD_VERSION, le=RECORD_VERSION)] = RECORD_VERSION
    # What scoring and labelling add.
    language: Any = None
    label: Any = None
    negative: Any = None
    neutral: Any = None
    positive: Any = None
    topics: Any = None
    toward: Any = None
    emotion: Any = None
    genre: Any = None
    score: Any = None
    target: Any = None


def posts(line: Line) -> list[Post] | None:
    links = (line.id, line.parent_id, line.conversation_id)
    if "." in "".join(links) and None in map(clean_id, links):
        return None
    use_numeric_ids(post := Post(*astuple(line)[:_FIELDS]))
    return [post]
