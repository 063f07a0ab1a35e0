"""How far a topic's net sentiment lies from people's labels, as a replay gives it.

python -m benchmarks.topic_figures [--part dev|test]

The first table has a topic for each target of toward_tweets. The second has an analyst, played by
the files' labels, check random posts. With "dev" it reads the training files of those two sets.
"""

import argparse
import tempfile
from collections import defaultdict
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
from msgspec.structs import replace

import moodvane
from benchmarks.peers import DATA
from moodvane.analysis.check_queue import posts_to_check
from moodvane.analysis.series_loading import load_series, with_checks
from moodvane.core.post import Post
from moodvane.core.query import any_of
from moodvane.ingest.labelled import read_labelled
from moodvane.store.checks import CHECKS

LEAST_POSTS = 50
NET = {"negative": -100, "neutral": 0, "positive": 100}
AIRLINES = ["united", "usairways", "americanair", "southwestair", "jetblue", "virginamerica"]
# A tweet of the airline file is labelled toward the airline that it is addressed to.
CHECKED_TOPICS = {
    "airline": {name: f"@{name}" for name in AIRLINES},
    "debate": {"debate": {"query": "gopdebate*", "sentiment": "mood"}},
}


def rows_of(name):
    return read_labelled([next((DATA / "labelled" / "en").glob(f"{name}.*"))]).rows


@contextmanager
def replayed(posts, topics):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "posts.jsonl")
        file.write_bytes(msgspec.json.Encoder().encode_lines(posts))
        with moodvane.replay(file, topics=topics, data_dir=Path(folder, "data")) as workspace:
            yield workspace


def by_target(part):
    """A topic holds the posts that were labelled toward its target and that name it."""
    rows, start = rows_of(f"toward_tweets_{part}"), datetime(2026, 1, 1, tzinfo=UTC)
    targets = {target: n for n, target in enumerate(dict.fromkeys(row.target for row in rows))}
    # Elsewhere a post may name another topic, toward which it has no label. So each target gets a
    # platform of its own, and its figures are asked for under that filter.
    posts = [
        Post(row.post.text, str(n), start + timedelta(seconds=n), platform=str(targets[row.target]))
        for n, row in enumerate(rows)
    ]
    found = defaultdict(list)
    with replayed(posts, {str(n): any_of([target]) for target, n in targets.items()}) as workspace:
        stored = workspace.posts()
        stored = stored[
            [on in names for on, names in zip(stored.platform, stored.topics, strict=True)]
        ]
        for topic, ids in stored.groupby("platform").id:
            if len(ids) >= LEAST_POSTS:
                truth = np.mean([NET[rows[int(id)].label] for id in ids])
                for measure in ("toward", "mood"):
                    row = workspace.summary(topic=topic, platform=topic, sentiment=measure).iloc[0]
                    found[measure].append((row.net - truth, row.net_margin, row.net_error))
    print(f"toward_tweets_{part}: {len(found['toward'])} topics of {LEAST_POSTS} posts or more")
    print("measure  mean error    lean  coverage  median half-width  model's error for 95%")
    for measure, figures in found.items():
        gaps, margins, errors = np.transpose(figures)
        needed = np.quantile(np.sqrt(np.maximum(gaps**2 - margins**2, 0)), 0.95)
        print(
            f"{measure:7} {abs(gaps).mean():11.1f} {gaps.mean():+7.1f} "
            f"{np.mean(abs(gaps) <= errors):9.0%} {np.median(errors):18.1f} {needed:22.1f}"
        )


def check(workspace, topic, labels, count, random):
    """The topic's sentiment after so many checks, which are then thrown away."""
    store, scope = workspace.store, workspace.scope("summary", {"topic": topic})
    answers = {
        bytes.fromhex(one.key): labels[one.id] for one in posts_to_check(scope, count, random)
    }
    (drawn,) = store.checks.by_sample().values()
    transaction = store.transaction()
    for one in drawn:
        store.checks.answer(transaction, one, answers.get(one.key))
    transaction.commit()
    (series,) = load_series(scope, [topic], scope.buckets()[0])
    sentiment = with_checks(scope, series).sentiment
    store.redis.delete(store.key(CHECKS))
    return sentiment


def with_an_analyst(name, part, count, runs):
    rows, random = rows_of(f"{name}_{part}"), np.random.default_rng(0)
    labels, found = {str(n): row.label for n, row in enumerate(rows)}, []
    posts = [replace(row.post, id=str(n)) for n, row in enumerate(rows)]
    with replayed(posts, CHECKED_TOPICS[name]) as workspace:
        for topic in CHECKED_TOPICS[name]:
            truth = (
                workspace.posts(topic=topic).dropna(subset="label").id.map(labels).map(NET).mean()
            )
            unchecked = workspace.summary(topic=topic).iloc[0]
            for _ in range(runs):
                checked = check(workspace, topic, labels, count, random)
                gap = abs(checked.net - truth)
                found.append((abs(unchecked.net - truth), gap, gap <= checked.error, checked.error))
    runs = pd.DataFrame(found, columns=["before", "after", "held", "error"])
    print(
        f"{name + '_' + part:14} {runs.before.mean():17.1f} {runs.after.mean():6.1f} "
        f"{runs.held.mean():9.0%} {runs.error.median():18.1f}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=["dev", "test"], default="dev")
    parser.add_argument("--checks", type=int, default=100)
    parser.add_argument("--runs", type=int, default=120, help="for each file; 0 skips the checks")
    args = parser.parse_args()
    by_target(args.part)
    if args.runs:
        print(f"\n{args.checks} checks     mean error: before  after  coverage  median half-width")
        for name, topics in CHECKED_TOPICS.items():
            part = "train" if args.part == "dev" else "test"
            with_an_analyst(name, part, args.checks, -(-args.runs // len(topics)))


if __name__ == "__main__":
    main()
