"""Posts read per CPU-second in each kind of file, and the memory that sorting a large one takes.

python -m benchmarks.reading [--sort]
"""

import argparse
import lzma
import multiprocessing
import random
import tarfile
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from benchmarks.peers import DATA, vader_rate
from moodvane.ingest.archives import Archives

REPOSTS = DATA / "streams/weibo_reposts.jsonl.xz"
# Small real files, repeated below their header until they hold about this many posts.
POSTS = 30_000
REPEATED = {
    "JSON Lines, X v2 flattened": "x_v2/flat.jsonl",
    "JSON Lines, WeiboSpider": "weibo_tools/weibospider_reposts.jsonl",
    "CSV, weibo-search": "weibo_tools/weibo_search_overlapping_runs.csv",
    "CSV, twint": "x_tools/twint.csv",
    "CSV, Sentiment140": "x_tools/sentiment140_headerless.csv",
}


def inputs(folder: Path) -> Iterator[tuple[str, Path]]:
    path = folder / "posts"
    with lzma.open(REPOSTS) as lines:
        path.write_bytes(b"".join(islice(lines, 100_000)))
    yield "JSON Lines, our own", path
    path.write_bytes(lzma.decompress((DATA / "streams/x_uk_election.jsonl.xz").read_bytes()))
    yield "JSON Lines, X v1.1", path
    for name, sample in REPEATED.items():
        source = DATA / "formats" / sample
        times = POSTS // sum(1 for _ in Archives([source]).posts())
        path.write_bytes((source.read_bytes().rstrip() + b"\n") * times)
        yield name, path
    with tarfile.open(DATA / "streams/weibo_covid.tar.xz") as tar:
        tar.extractall(folder / "crawl", filter="data")
    yield "CSV, 120 files of a Weibo crawl", folder / "crawl"


def rate(path: Path) -> float:
    """The best of three, since other work only ever slows a run."""

    def once() -> float:
        start = time.process_time()
        posts = sum(len(batch.posts) for batch in Archives([path]).batches())
        return posts / (time.process_time() - start)

    return max(once() for _ in range(3))


def shuffle(path: Path) -> None:
    with lzma.open(REPOSTS) as file:
        lines = file.readlines()
    random.Random(0).shuffle(lines)
    path.write_bytes(b"".join(lines))


def sort(path: Path) -> None:
    start, posts, last = time.process_time(), 0, None
    for batch in Archives([path]).in_time_order():
        times = [post.created_at for post in batch.posts if post.created_at]
        assert times == sorted(times) and (last is None or last <= times[0])
        posts, last = posts + len(times), times[-1]
    speed = posts / (time.process_time() - start)
    # Unlike getrusage's figure, this one is not inherited from the parent process.
    peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) // 1024
    print(f"{posts:,} shuffled posts, read and sorted: {speed:,.0f} a second, peak {peak} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sort", action="store_true", help="measure the sort, on Linux")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if parser.parse_args().sort:
            for step in (shuffle, sort):
                process = multiprocessing.get_context("spawn").Process(
                    target=step, args=[folder / "all"]
                )
                process.start()
                process.join()
                if process.exitcode:
                    raise SystemExit(process.exitcode)
            return
        tweets = Archives([DATA / "streams/x_threads.jsonl.xz"]).posts()
        vader = vader_rate([post.text for post in tweets])
        print(f"{'':34}{'posts/s':>10}{'x VADER':>9}")
        for kind, path in inputs(folder):
            speed = rate(path)
            print(f"{kind:34}{speed:>10,.0f}{speed / vader:>9.1f}")
        print(f"{'VADER, scoring alone':34}{vader:>10,.0f}")


if __name__ == "__main__":
    main()
