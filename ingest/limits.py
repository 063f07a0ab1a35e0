"""How large input may be. Each limit is well above what the platforms allow."""

from ..core.post import Post
from .batch import RowError

# A line or a Kafka value. A page of 500 tweets with every expansion takes about 4 MB.
MAX_RECORD_BYTES = 16_000_000
# One JSON value that wraps a whole file of posts. Arrays are streamed, so they have no limit.
MAX_DOCUMENT_BYTES = 256_000_000
# A workbook is loaded whole: all the cells that its sheets span, and all that it unpacks to.
MAX_WORKBOOK_CELLS = 20_000_000
MAX_WORKBOOK_BYTES = 1_000_000_000
# A Parquet file may unpack to so many times its size, and any to at least the second figure.
MAX_PARQUET_GROWTH = 200
SMALL_PARQUET_BYTES = 250_000_000
MAX_ROW_LINES = 5_000
MAX_COLUMNS = 5_000
# With its parent's and its original's. With the names, it fits a Kafka record of 1 MB.
MAX_TEXT = 100_000
# A post's ids, names and link together.
MAX_NAMES = 10_000
MAX_COUNT = 10**12
# Archives within archives, each compression counting as one.
MAX_WRAPPINGS = 6
YEARS = range(1970, 3000)

TOO_LONG = f"longer than {MAX_RECORD_BYTES:,} bytes"


def check(post: Post, need_time: bool) -> Post:
    """The post itself, if it is within the limits."""
    if post.created_at is None:
        if need_time and post.action != "delete":
            raise RowError("no time")
    elif post.created_at.year not in YEARS:
        raise RowError(f"dated outside the years {YEARS[0]} to {YEARS[-1]}")
    text = len(post.text) + len(post.parent_text)
    names = len(post.id) + len(post.parent_id) + len(post.conversation_id) + len(post.url)
    names += len(post.author) + len(post.author_name) + len(post.platform) + len(post.lang)
    names += len(post.parent_author) + len(post.parent_author_name) + len(post.repeat)
    if original := post.original:
        text += len(original.text)
        names += len(original.id) + len(original.author) + len(original.author_name)
    if text > MAX_TEXT:
        raise RowError(f"text longer than {MAX_TEXT:,} characters")
    if names > MAX_NAMES:
        raise RowError(f"ids and names longer than {MAX_NAMES:,} characters in all")
    if post.action != "create" and not post.id:
        raise RowError("an edit or delete with no id")
    return post
