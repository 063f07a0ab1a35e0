"""The file of rejected rows."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO, Self

import msgspec

from .batch import Rejected


class RejectLog:
    """Writes each row's place, reason and content as a JSON line. No rejects, no file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.reasons: Counter[str] = Counter()
        self._file: BinaryIO | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._file:
            self._file.close()

    def add(self, rejected: Sequence[Rejected]) -> None:
        if not rejected:
            return
        if self._file is None:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self.path.open("wb")
        self._file.write(msgspec.json.Encoder().encode_lines(rejected))
        self._file.flush()  # so that `forget` can reach the rows
        self.reasons.update(row.reason for row in rejected)

    def summary(self) -> list[str]:
        lines = [f"{count:,} rejected: {reason}" for reason, count in self.reasons.most_common()]
        return [*lines, f"The rejected rows are in {self.path}"] if lines else []
