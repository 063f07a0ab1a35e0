"""The alerts that archives, or a series of counts, would have raised."""

import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from ..alerts.backtest import Backtest, backtest_series
from ..core.config import Config
from ..core.errors import MoodvaneError
from ..core.settings.topics import Sensitivity, Topic
from ..core.text import printable
from ..ingest.options import ReadOptions
from ..ingest.series import read_series
from ..store.embedded.scratch import scratch_folder
from .opening import load_scorer, open_store


def backtest(
    names: Sequence[str],
    config: Config,
    options: ReadOptions,
    say: Callable[[str], object],
    sensitivity: Sensitivity | None = None,
    scratch_dir: str | None = None,
) -> Backtest:
    """Works in a temporary folder, under `scratch_dir` if that is given, and leaves nothing."""
    with scratch_folder(scratch_dir) as folder:
        files = [_rereadable(name, folder) for name in names]
        series = [read_series(file, options) for file in files if file.is_file()]
        if any(series) and len(files) > 1:
            raise MoodvaneError("give a series by itself, with no other file")
        if series and series[0]:
            topic = Topic(files[0].stem, "*", sensitivity=sensitivity or "normal")
            return backtest_series(series[0], topic)
        topics = config.topics or (Topic("All posts", "*"),)
        topics = tuple(replace(t, sensitivity=sensitivity or t.sensitivity) for t in topics)
        scratch = replace(config.store, data_dir=str(folder), redis="", table="", workspace="")
        return _of_archives(files, options, say, replace(config, topics=topics, store=scratch))


def _rereadable(name: str, folder: Path) -> Path:
    """A pipe is copied, as a file is looked at once to tell what it is and then read again."""
    if name != "-" and not Path(name).is_fifo():
        return Path(name)
    with (folder / "input").open("ab") as copy:
        shutil.copyfileobj(sys.stdin.buffer if name == "-" else Path(name).open("rb"), copy)  # noqa: SIM115
    return folder / "input"


def _of_archives(
    files: list[Path], options: ReadOptions, say: Callable[[str], object], config: Config
) -> Backtest:
    # A series needs none of these, which are slow to import.
    from ..ingest.archives import Archives
    from ..worker.backtest import backtest_archives

    archives = Archives(files, options)
    with open_store(config, "backtest") as store:
        result = backtest_archives(store, archives, load_scorer(config), config)
        counts = store.status().counts
    say(f"{counts.accepted:,} posts; {counts.rejected:,} rows rejected.")
    for note in archives.notes():
        say(printable(note))
    return result
