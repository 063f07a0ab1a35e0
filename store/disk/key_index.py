"""Finds posts in the sealed files by key, whatever their time, without reading the files.

The keys are held in a few sorted runs, each with its file's number and its row: 12 bytes a post.
Large runs are mapped from nameless temporary files, so the system can page them out.
"""

import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Runs are merged up to this length, which bounds the memory that a merge takes.
LONGEST_RUN = 1_000_000
MAPPED_FROM = 200_000

Keys = NDArray[np.uint64]


class _Run:
    """The keys of some files in order, and for each its row among those files laid end to end."""

    def __init__(self, files: list[str], sizes: list[int], keys: Keys, rows: NDArray[Any]) -> None:
        self.files, self.sizes = files, sizes
        order = np.argsort(keys, kind="stable" if len(files) > 1 else None)
        self.keys, self.rows = _paged(keys[order]), _paged(rows[order].astype(np.uint32))

    def __add__(self, other: "_Run") -> "_Run":
        keys = np.concatenate([self.keys, other.keys])
        rows = np.concatenate([self.rows, other.rows + len(self.keys)])
        return _Run(self.files + other.files, self.sizes + other.sizes, keys, rows)

    def find(self, keys: Keys) -> Iterator[tuple[str, NDArray[np.intp]]]:
        first = np.searchsorted(self.keys, keys)
        held = self.keys.take(first, mode="clip") == keys
        if not held.any():
            return
        # A key is there more than once if its post was changed and sealed again.
        first, counts = first[held], np.searchsorted(self.keys, keys[held], "right") - first[held]
        places = np.concatenate([first[counts > n] + n for n in range(counts.max())])
        rows, starts = np.sort(self.rows[places]).astype(np.intp), np.cumsum([0, *self.sizes])
        bounds = np.searchsorted(rows, starts)
        for at in np.flatnonzero(np.diff(bounds)).tolist():
            yield self.files[at], rows[bounds[at] : bounds[at + 1]] - starts[at]


class KeyIndex:
    def __init__(self) -> None:
        self._runs: list[_Run] = []
        self._lock = threading.Lock()

    def find(
        self, files: Mapping[str, Callable[[], Keys]], keys: Keys
    ) -> dict[str, NDArray[np.intp]]:
        """The ascending rows of each file that hold any of these distinct keys.

        `files` are all that exist now, each with a function that reads its keys if they are new.
        """
        with self._lock:
            self._follow(files)
            runs = list(self._runs)
        keys = np.sort(keys)
        return {name: rows for run in runs for name, rows in run.find(keys) if name in files}

    def _follow(self, files: Mapping[str, Callable[[], Keys]]) -> None:
        """Drops the runs that are mostly of files that are gone, and takes in the new files."""

        def current_rows(run: _Run) -> int:
            return sum(n for name, n in zip(run.files, run.sizes, strict=True) if name in files)

        self._runs = runs = [run for run in self._runs if 2 * current_rows(run) > len(run.keys)]
        known = {name for run in runs for name in run.files}
        for name in (name for name in files if name not in known):
            keys = files[name]()
            run = _Run([name], [len(keys)], keys, np.arange(len(keys)))
            while runs and len(runs[-1].keys) <= min(
                2 * len(run.keys), LONGEST_RUN - len(run.keys)
            ):
                run = runs.pop() + run
            runs.append(run)


def _paged(values: NDArray[Any]) -> NDArray[Any]:
    if len(values) < MAPPED_FROM:
        return values
    with tempfile.TemporaryFile() as file:
        values.tofile(file)
        file.flush()
        return np.asarray(np.memmap(file, values.dtype, "r"))
