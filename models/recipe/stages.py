"""The recipe's stages. Each keeps its result in the work folder, and is skipped if it is there."""

import gzip
import sys
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np
import torch

from ...core.post import LABELS
from ..model import Floats, softmax
from ..networks import Schedule
from ..training.batches import Batches
from ..training.export import export
from ..training.fit import Rows, cross_entropy, fit
from ..training.network import Network
from ..training.sentences import Sentences
from .calibration import sharpness
from .corpus import PHRASES, Corpus, Data, gather, sentence_of, sets_of
from .plan import PLANS, LabelledSet
from .teacher import Teacher, weighted_targets
from .variations import fluent, rough
from .vectors import narrowed, transformer_vectors

TEACHER = Schedule(epochs=2, batch=48, rate=3e-5, decay=0.05)
ONE_PASS = Schedule(epochs=1, batch=96, rate=5e-5, decay=0.05)
STUDENT = Schedule(epochs=4, batch=2048, rate=4e-3, decay=0.05)
LABELLED_REPEATS = 3
LEAST_COUNT = 5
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

    @cached_property
    def corpus(self) -> Corpus:
        def make(path: Path) -> None:
            path.write_bytes(gzip.compress(msgspec.json.encode(gather(self.data)), 6))

        stored = cached(self.work / "corpus.json.gz", make).read_bytes()
        return msgspec.json.decode(gzip.decompress(stored), type=Corpus)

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
    def lessons(self) -> dict[str, list[str]]:
        """All that the student reads, by the name under which its labels are kept."""
        kinds = {"rough": rough, "fluent": fluent}
        return {"real": self.real} | {
            f"{name}-{self.extra}": vary(self.corpus, self.language, self.extra)
            for name, vary in kinds.items()
        }

    @cached_property
    def sentences(self) -> Sentences:
        return Sentences.of(sentence_of(text) for part in self.lessons.values() for text in part)

    def _fine_tuned(
        self, name: str, start: str | Path, sources: Sequence[LabelledSet], how: Schedule, seed: int
    ) -> Path:
        def make(folder: Path) -> None:
            torch.manual_seed(seed)
            teacher, checkpoint = Teacher(start), folder.with_suffix(".checkpoint")
            teacher.learn(*self._taught(sources), how, checkpoint, seed)
            teacher.save(folder)
            checkpoint.unlink()

        return cached(self.work / name, make)

    def first_teacher(self) -> Path:
        plan = PLANS[self.language]
        schedule = ONE_PASS if plan.polishes else TEACHER
        return self._fine_tuned("first-teacher", plan.teacher, sets_of(self.language), schedule, 0)

    def polished_teacher(self, run: int) -> Path:
        sources = [*(source for source in sets_of(self.language) if source.main), PHRASES]
        return self._fine_tuned(f"polished-{run}", self.first_teacher(), sources, TEACHER, run + 1)

    @cached_property
    def teacher_folder(self) -> Path:
        def make(folder: Path) -> None:
            first, *others = (Teacher(self.polished_teacher(run)) for run in range(polishes))
            first.average_with(others)
            first.save(folder)

        polishes = PLANS[self.language].polishes
        return cached(self.work / "teacher", make) if polishes else self.first_teacher()

    @cached_property
    def teacher(self) -> Teacher:
        return Teacher(self.teacher_folder)

    def teacher_logits(self, name: str, texts: list[str]) -> Floats:
        def make(path: Path) -> None:
            np.save(path, self.teacher.logits(texts).astype(np.float16))

        return np.load(cached(self.work / f"{name}.npy", make)).astype(np.float32)  # type: ignore[no-any-return]

    def teacher_view(self, name: str, texts: list[str]) -> Floats:
        """The teacher's calibrated probabilities."""
        names = [source.name for source in sets_of(self.language) if source.main]
        dev = [self.corpus.dev[name] for name in names]
        logits = [self.teacher_logits(f"dev-{n}", p.texts) for n, p in zip(names, dev, strict=True)]
        shards = [
            self.teacher_logits(f"{name}-{start}", texts[start : start + SHARD])
            for start in range(0, len(texts), SHARD)
        ]
        return softmax(np.concatenate(shards) * sharpness(logits, dev))

    def start_vectors(self, network: Network) -> Floats:
        """Half from the teacher's input embeddings, half from what it makes of each word."""
        known, half = network.vocabulary.known, network.manifest.word_width // 2

        def make(path: Path) -> None:
            inputs = transformer_vectors(known, self.teacher_folder, half)
            meanings = narrowed(self.teacher.meanings(known), half)
            np.save(path, np.hstack([inputs, meanings]).astype(np.float16))

        return np.load(cached(self.work / f"vectors-{self.extra}.npy", make)).astype(np.float32)  # type: ignore[no-any-return]

    def student(self) -> Path:
        """The local part, taught by the teacher and, where there are any, by the labels."""
        return cached(self.work / f"student-{self.extra}", self._distil)

    def targets(self, lessons: dict[str, list[str]]) -> Floats:
        """The teacher's view of the real texts and any others, met halfway by three-way labels."""
        targets = np.concatenate([self.teacher_view(*pair) for pair in lessons.items()])
        targets[self.three_way] = (targets[self.three_way] + self.labelled[1][self.three_way]) / 2
        return targets

    @cached_property
    def three_way(self) -> Rows:
        return np.flatnonzero(~np.isnan(self.labelled[1]).any(axis=1))

    def _distil(self, folder: Path) -> None:
        targets = self.targets(self.lessons)
        rows = np.append(np.arange(len(targets)), self.three_way.repeat(LABELLED_REPEATS - 1))
        torch.manual_seed(0)
        network = Network.new("context-cnn", self.language, LABELS, self.sentences, LEAST_COUNT)
        network.words.table.weight.data[1:] = torch.from_numpy(self.start_vectors(network))
        instruct(network, self.sentences, targets, rows, STUDENT, folder)


def instruct(
    network: Network,
    sentences: Sentences,
    targets: Floats,
    rows: Rows,
    schedule: Schedule,
    folder: Path,
) -> None:
    """Train a student on these rows, and export it."""
    batches = Batches(network, sentences)
    wanted = torch.from_numpy(targets).to(network.words.table.weight.device)

    def loss(batch: Rows) -> torch.Tensor:
        return cross_entropy(batches.outputs(batch), wanted[batch])

    checkpoint = folder.with_suffix(".checkpoint")
    fit(network, loss, rows, batches.lengths, schedule, checkpoint)
    export(network, folder, sentences.sample(2000))
    checkpoint.unlink()
