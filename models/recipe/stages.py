"""The recipe's stages up to the teachers' labels.

Each stage keeps its result in the work folder, and is skipped if it is there.
"""

import gzip
import sys
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np
import torch

from ..networks import Schedule
from ..probabilities import Floats, softmax
from ..training.fit import Rows
from ..training.sentences import Sentences
from .calibration import sharpness
from .corpus import PHRASES, Corpus, Data, Part, gather, sentence_of, sets_of
from .plan import PLANS, LabelledSet
from .teacher import Teacher, weighted_targets
from .variations import fluent, rough

TEACHER = Schedule(epochs=2, batch=48, rate=3e-5, decay=0.05)
ONE_PASS = Schedule(epochs=1, batch=96, rate=5e-5, decay=0.05)
LABEL_SHARE = 0.4
# Texts that the teacher labels between saves.
SHARD = 250_000


def cached(path: Path, make: Callable[[Path], object]) -> Path:
    """`make` writes under another name, so that an interrupted stage is never taken as done."""
    if not path.exists():
        print(f"making {path}", file=sys.stderr)
        make(partial := path.with_name(f"partial-{path.name}"))
        partial.replace(path)
    return path


class Recipe:
    def __init__(self, data: Data, language: Literal["en", "zh"], work: Path, extra: int) -> None:
        self.data, self.language, self.work, self.extra = data, language, work, extra
        work.mkdir(parents=True, exist_ok=True)
        # A teacher labels many shards, and is read from disk once.
        self._loaded = cache(Teacher)

    @cached_property
    def corpus(self) -> Corpus:
        def make(path: Path) -> None:
            path.write_bytes(gzip.compress(msgspec.json.encode(gather(self.data)), 6))

        stored = cached(self.work / "corpus.json.gz", make).read_bytes()
        return msgspec.json.decode(gzip.decompress(stored), type=Corpus)

    @property
    def dev(self) -> dict[str, Part]:
        """The dev slices that take part in calibration."""
        main = (source.name for source in sets_of(self.language) if source.main)
        return {name: self.corpus.dev[name] for name in main}

    def _taught(self, sources: Sequence[LabelledSet]) -> tuple[list[str], Floats]:
        parts = [(self.corpus.train[source.name], source) for source in sources]
        texts = [text for part, _ in parts for text in part.texts]
        return texts, np.concatenate([weighted_targets(*pair) for pair in parts])

    @cached_property
    def labelled(self) -> tuple[list[str], Floats]:
        return self._taught(sets_of(self.language))

    @cached_property
    def real(self) -> list[str]:
        return [*self.labelled[0], *self.corpus.unlabelled]

    @cached_property
    def real_sentences(self) -> Sentences:
        return Sentences.of(map(sentence_of, self.real))

    @cached_property
    def lessons(self) -> dict[str, list[str]]:
        """All that the student reads, by the name under which its labels are kept."""
        kinds = {"rough": rough, "fluent": fluent}
        return {"real": self.real} | {
            f"{name}-{self.extra}": vary(self.corpus, self.language, self.extra)
            for name, vary in kinds.items()
        }

    def _fine_tuned(
        self, name: str, start: str | Path, sources: Sequence[LabelledSet], how: Schedule, seed: int
    ) -> Path:
        def make(folder: Path) -> None:
            torch.manual_seed(seed)
            teacher, checkpoint = Teacher(start), folder.with_suffix(".checkpoint")
            teacher.learn(*self._taught(sources), how, checkpoint, seed)
            teacher.save(folder)

        return cached(self.work / name, make)

    def _general_teacher(self) -> Path:
        start = PLANS[self.language].teacher
        return self._fine_tuned("general-teacher", start, sets_of(self.language), TEACHER, 0)

    def _polished_teacher(self) -> Path:
        plan, every = PLANS[self.language], sets_of(self.language)
        main = [*(source for source in every if source.main), PHRASES]

        def make(folder: Path) -> None:
            start = self._fine_tuned("one-pass", plan.teacher, every, ONE_PASS, 0)
            first, *others = (
                Teacher(self._fine_tuned(f"polish-{run}", start, main, TEACHER, run))
                for run in range(1, plan.polishes + 1)
            )
            first.average_with(others)
            first.save(folder)

        return cached(self.work / "polished-teacher", make)

    def _logits(self, teacher: str, name: str, texts: list[str]) -> Floats:
        def make(path: Path) -> None:
            folder = self._general_teacher() if teacher == "general" else self._polished_teacher()
            np.save(path, self._loaded(folder).logits(texts).astype(np.float16))

        return np.load(cached(self.work / f"{teacher}-{name}.npy", make)).astype(np.float32)  # type: ignore[no-any-return]

    def teacher_view(self, name: str, texts: list[str]) -> Floats:
        """The mean of the teachers' calibrated probabilities."""
        views = []
        for teacher in ("general", "polished") if PLANS[self.language].polishes else ("general",):
            dev = [self._logits(teacher, f"dev-{n}", part.texts) for n, part in self.dev.items()]
            shards = [
                self._logits(teacher, f"{name}-{start}", texts[start : start + SHARD])
                for start in range(0, len(texts), SHARD)
            ]
            factor = sharpness(dev, [part.truth for part in self.dev.values()])
            views.append(softmax(np.concatenate(shards) * factor))
        return np.mean(views, axis=0)  # type: ignore[no-any-return]

    def targets(self, lessons: dict[str, list[str]]) -> Floats:
        """The teachers' view of the real texts and any others, drawn to any three-way label."""
        targets = np.concatenate([self.teacher_view(*pair) for pair in lessons.items()])
        targets[self.three_way] *= 1 - LABEL_SHARE
        targets[self.three_way] += LABEL_SHARE * self.labelled[1][self.three_way]
        return targets

    @cached_property
    def three_way(self) -> Rows:
        return np.flatnonzero(~np.isnan(self.labelled[1]).any(axis=1))
