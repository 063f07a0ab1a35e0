"""What `replay` prints at the end."""

import argparse
import sys

import msgspec

from ..api.replay import Replay, ReplaySummary
from ..core.post import CLASSES
from ..core.text import printable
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
    lines.append("".join(f"{heading:>10}" for heading in ("posts", *CLASSES)))
    busiest = sorted(summary.topics.items(), key=lambda topic: -topic[1]["posts"])
    lines += [_row(*topic) for topic in [("all posts", summary.labels), *busiest[:SHOWN_TOPICS]]]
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


def _row(name: str, labels: dict[str, int]) -> str:
    counts = [labels[label] for label in CLASSES]
    total = sum(counts)
    shares = [f"{count / total:.1%}" if total else "-" for count in counts]
    # The name comes last, since Chinese characters would shift the columns.
    return "".join(f"{cell:>10}" for cell in (f"{total:,}", *shares)) + f"  {name}"
