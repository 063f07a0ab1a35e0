"""What `replay` prints at the end. A resumed replay prints the same as an uninterrupted one."""

import argparse
import sys

import msgspec

from ..core.post import LABELS
from ..core.text import printable
from ..ingest.archives import Archives
from ..ingest.rejects import RejectLog
from ..store.redis.incidents import Incidents
from ..store.redis.topics import ALL_POSTS
from ..store.search import Selection
from ..store.store import Store

CLASSES = (*LABELS, "unscored")
SHOWN_TOPICS = 30


def print_summary(
    store: Store, archives: Archives, rejects: RejectLog, args: argparse.Namespace
) -> None:
    counts = store.status().counts
    names = [tracked.name for tracked in store.topics.all()]
    everything, *totals = store.rollups.totals([ALL_POSTS, *names]).tolist()
    incidents = Incidents(store).count()
    # With `--out -`, standard output holds the posts.
    stream = sys.stderr if args.out == "-" else sys.stdout
    if args.json:
        summary = msgspec.structs.asdict(counts) | {
            "workspace": store.name,
            "labels": dict(zip(CLASSES, everything, strict=True)),
            "topics": {
                name: {"posts": sum(row), **dict(zip(CLASSES, row, strict=True))}
                for name, row in zip(names, totals, strict=True)
            },
            "incidents": incidents,
            "rejected_reasons": dict(rejects.reasons),
            "rejected_file": str(rejects.path) if rejects.reasons else None,
            "notes": archives.notes(),
        }
        print(msgspec.json.encode(summary).decode(), file=stream, flush=True)
        return

    lines = [
        f"Read {counts.read:,} rows: {counts.accepted:,} accepted, {counts.duplicate:,} duplicate, "
        f"{counts.rejected:,} rejected, {counts.ignored:,} ignored."
    ]
    if counts.edited or counts.deleted:
        lines.append(f"Posts edited: {counts.edited:,}. Posts deleted: {counts.deleted:,}.")
    lines += [*rejects.summary(), *archives.notes(), ""]
    lines.append("".join(f"{heading:>10}" for heading in ("posts", *CLASSES)))
    busiest = sorted(zip(names, totals, strict=True), key=lambda topic: -sum(topic[1]))
    lines += [_row(*topic) for topic in [("all posts", everything), *busiest[:SHOWN_TOPICS]]]
    if len(names) > SHOWN_TOPICS:
        lines.append(f"and {len(names) - SHOWN_TOPICS:,} more topics: see --json")
    lines.append("")
    if not names and (tags := store.posts.hashtags(Selection())):
        lines.append("Busiest hashtags: " + ", ".join(f"#{tag}" for tag, _ in tags))
    if incidents:
        lines.append(f"Incidents: {incidents:,}")
    folder = f" --data-dir {args.data_dir}" if args.data_dir else ""
    lines.append(f"To explore it: moodvane dashboard{folder} --workspace {store.name}")
    print("\n".join(map(printable, lines)), file=stream, flush=True)


def _row(name: str, counts: list[int]) -> str:
    total = sum(counts)
    shares = [f"{count / total:.1%}" if total else "-" for count in counts]
    # The name comes last, since Chinese characters would shift the columns.
    return "".join(f"{cell:>10}" for cell in (f"{total:,}", *shares)) + f"  {name}"
