"""Replays weibo_reposts several times over under new ids, and measures what keeping it all takes.

    python -m benchmarks.scale [--laps 1 10] [--folder DIR]

Every lap has the same times, with its own ids and authors, so the stream is that much busier. The
ten laps take ten minutes of a core and 6 GB of disk. With --folder, finished replays are kept, and
only their pages are timed again. Linux only, since memory and CPU time are read from /proc.
"""

import argparse
import lzma
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import dashboard
from benchmarks.peers import DATA
from benchmarks.pipeline import redis_bytes, redis_cpu
from moodvane.core.settings.store import StoreSettings
from moodvane.store.embedded.server import embedded_server
from moodvane.store.search import Selection
from moodvane.store.store import Store, connect

TOPICS = [f"--topic={word}={word}" for word in dashboard.WORDS.split()]


def write_archive(path, laps):
    with path.open("wb") as archive:
        for lap in range(laps):
            with lzma.open(DATA / "streams" / "weibo_reposts.jsonl.xz") as source:
                while lines := b"".join(source.readlines(2**24)):
                    for name in (b'id":"', b'"author":"'):
                        lines = lines.replace(name, b"%s%d-" % (name, lap))
                    archive.write(lines)


def resident(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def replay(store, archive, data_dir):
    """The CPU seconds of the program and its server, and the peak of their memory together."""
    where = ["--data-dir", data_dir, "--workspace", store.name, "--fresh"]
    command = [sys.executable, "-m", "moodvane.cli", "replay", archive, *TOPICS, *where]
    server, before, peak = store.redis.info("server")["process_id"], redis_cpu(store), (0, 0)
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
        while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
            peak = max(peak, (resident(child.pid), resident(server)), key=sum)
            time.sleep(0.05)
    assert ended[1] == 0
    return ended[2].ru_utime + ended[2].ru_stime + redis_cpu(store) - before, peak


def measure(laps, folder):
    data_dir, archive = folder / f"data-{laps}", folder / f"reposts-{laps}.jsonl"
    with embedded_server(data_dir) as url:
        store = Store(connect(url), "benchmark", StoreSettings())
        if not store.status().finished:
            write_archive(archive, laps)
            seconds, (program, server) = replay(store, archive, data_dir)
            archive.unlink()
            print(f"rows a CPU-second: {store.status().counts.read / seconds:,.0f}")
            print(f"peak memory, MB: {program / 1e6:,.0f} program + {server / 1e6:,.0f} server")
        posts = store.status().counts.accepted
        files = [path for path in Path(store.folder().address).rglob("*") if path.is_file()]
        table = sum(path.stat().st_size for path in files)
        whole = sum(path.stat().st_size for path in data_dir.rglob("*") if path.is_file())
        print(f"posts: {posts:,}, of which searchable: {store.posts.search(Selection()).total:,}")
        print(f"bytes a post: {table / posts:.0f} in the table, {whole / posts:.0f} in the folder")
        print(f"left in the server: {redis_bytes(store) / 1e6:,.0f} MB", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--laps", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--no-pages", action="store_true", help="don't time the dashboard")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for laps in args.laps:
            print(f"== {laps} times over", flush=True)
            measure(laps, args.folder or Path(scratch))
            if not args.no_pages:
                dashboard.main(str((args.folder or Path(scratch)) / f"data-{laps}"))


if __name__ == "__main__":
    main()
