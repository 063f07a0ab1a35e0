"""What `replay` prints at the end."""

import argparse
import sys

import msgspec

from ..analysis.series_rows import Figures
from ..api.replay import Replay, ReplaySummary
from ..core.post import LABELS
from ..core.text import printable
from ..store.redis.topics import ALL_POSTS
from ..store.search import Selection

SHOWN_TOPICS = 30


def print_summary(replay: Replay, summary: ReplaySummary, args: argparse.Namespace) -> None:
    # With `--out -`, standard output holds the posts.
    stream = sys.stderr if args.out == "-" else sys.stdout
    if args.json:
        print(msgspec.json.encode(summary).decode(), file=stream, flush=True)
        return

    lines = [
        f"Read {summary.read:,} rows: {summary.accepted:,} accepted, "
        f"{summary.duplicate:,} duplicate, {summary.rejected:,} rejected, "
        f"{summary.ignored:,} ignored."
    ]
    if summary.edited or summary.deleted:
        lines.append(f"Posts edited: {summary.edited:,}. Posts deleted: {summary.deleted:,}.")
    lines += [*replay.rejects.summary(), *summary.notes, ""]
    lines.append("".join(f"{heading:>10}" for heading in ("posts", "unscored", *LABELS, "net")))
    # No topic has more than all posts, which stay first.
    rows = sorted(summary.figures.values(), key=lambda figures: -(figures.posts or 0))
    busiest = rows[1:]
    lines += map(_row, rows[: 1 + SHOWN_TOPICS])
    if len(busiest) > SHOWN_TOPICS:
        lines.append(f"and {len(busiest) - SHOWN_TOPICS:,} more topics: see --json")
    lines.append("")
    if not busiest and (tags := replay.store.posts.hashtags(Selection())):
        lines.append("Busiest hashtags: " + ", ".join(f"#{tag}" for tag, _ in tags))
    if summary.incidents:
        lines.append(f"Incidents: {summary.incidents:,}")
    if summary.table:
        lines.append(f"The posts are in a Delta Lake table at {summary.table}")
    folder = f" --data-dir {args.data_dir}" if args.data_dir else ""
    lines.append(f"To explore it: moodvane dashboard{folder} --workspace {summary.workspace}")
    print("\n".join(map(printable, lines)), file=stream, flush=True)


def _row(figures: Figures) -> str:
    """The shares are of scored posts, so that the net is the positive less the negative."""
    shares = figures.negative_share, figures.neutral_share, figures.positive_share
    cells = [f"{count or 0:,}" for count in (figures.posts, figures.unscored)]
    cells += ["-" if share is None else f"{share:.1%}" for share in shares]
    cells.append("-" if figures.net is None else f"{figures.net:+.0f} ±{figures.net_error:.0f}")
    name = "all posts" if figures.topic == ALL_POSTS else figures.topic
    # The name comes last, since Chinese characters would shift the columns.
    return "".join(f"{cell:>10}" for cell in cells) + f"  {figures.sentiment:<6}  {name}"
