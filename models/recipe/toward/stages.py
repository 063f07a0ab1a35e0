"""The stages of the toward network: a teacher, its labels, the student and its calibration."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import msgspec
import numpy as np
import torch

from ....core.post import Post
from ...model import Model
from ...networks import Schedule
from ...networks.toward_cnn import WORD_WIDTH
from ...probabilities import Floats, softmax
from ...training.toward import MarkedPosts, TowardBatches, TowardNetwork, fit_toward
from ..calibration import sharpness
from ..plan import PLANS
from ..stages import Recipe, cached
from ..word_table import described_table
from .sets import SETS, Targeted, read_targeted
from .teacher import TargetTeacher, teacher_texts
from .unlabelled import contrast_texts, teacher_questions

STUDENT = Schedule(epochs=3, batch=256, rate=7e-3, decay=0.05, muon=True)
CONTRASTS = 10_000
# How much one template sentence counts, beside a labelled post.
CONTRAST_WEIGHT = 0.5
# Texts that the teacher labels between saves.
SHARD = 5000


def add_toward(recipe: Recipe, folder: Path) -> None:
    """Train the toward network of the model in `folder`."""
    model, language, labelled = Model(folder), recipe.language, recipe.data.labelled
    texts = [one for source in SETS[language] for one in read_targeted(labelled, source, "train")]
    texts += teacher_labels(recipe)
    made = contrast_texts(language, CONTRASTS, recipe.corpus.unlabelled)
    posts, wanted = marked_posts(model, [*texts, *made])
    wanted[posts.rows >= sum(len(one.labels) for one in texts)] *= CONTRAST_WEIGHT

    torch.manual_seed(0)
    table = described_table(recipe, model, WORD_WIDTH)
    # Rows of their own would let words learn these few texts by heart, and names their reputations.
    table.own.requires_grad_(False)
    network = TowardNetwork(model.vocabulary, table)
    fit_toward(network, posts, wanted, STUDENT, recipe.work / "toward.checkpoint")
    network.table = table.folded()

    logits, truths = [], []
    for source in (source for source in SETS[language] if source.has_dev):
        dev, labels = marked_posts(model, read_targeted(labelled, source, "dev"))
        logits.append(TowardBatches(network, dev).predict(np.arange(len(labels))).numpy())
        truths.append(labels.argmax(axis=1))
    network.body.sharpness.fill_(sharpness(logits, truths))
    network.export(folder / "toward", posts.sentences[:: 1 + len(wanted) // 1000])


def marked_posts(model: Model, texts: Sequence[Targeted]) -> tuple[MarkedPosts, Floats]:
    """Each text once for each of its targets, with the labels."""
    pairs = [(one.text, *pair) for one in texts for pair in one.labels.items()]
    posts = [Post(text, lang=model.manifest.language) for text, _, _ in pairs]
    marked = MarkedPosts.of(model, posts, [target for _, target, _ in pairs])
    return marked, np.array([labels for _, _, labels in pairs], np.float32)[marked.rows]


def teacher_labels(recipe: Recipe) -> list[Targeted]:
    """The texts of `teacher_questions`, with the teacher's probabilities."""

    def new_teacher() -> TargetTeacher:
        torch.manual_seed(0)
        return TargetTeacher(PLANS[recipe.language].teacher)

    def train(path: Path) -> None:
        texts, teacher = teacher_texts(recipe.data.labelled, recipe.language), new_teacher()
        teacher.learn(texts, recipe.work / "toward-teacher.checkpoint")
        torch.save(teacher.to(torch.bfloat16).state_dict(), path)

    @cache
    def trained() -> TargetTeacher:
        weights, teacher = cached(recipe.work / "toward-teacher.pt", train), new_teacher()
        teacher.load_state_dict(torch.load(weights, map_location="cpu"))
        return teacher

    def ask(path: Path) -> None:
        asked = teacher_questions(recipe.data.labelled, recipe.language, recipe.corpus.unlabelled)
        path.write_bytes(msgspec.json.encode(asked))

    stored = cached(recipe.work / "toward-questions.json", ask).read_bytes()
    texts = msgspec.json.decode(stored, type=list[Targeted])
    for start in range(0, len(texts), SHARD):
        shard = texts[start : start + SHARD]

        def label(path: Path, shard: list[Targeted] = shard) -> None:
            np.save(path, trained().logits(shard))

        rows = iter(softmax(np.load(cached(recipe.work / f"toward-{start}.npy", label))).tolist())
        for one in shard:
            one.labels = {target: next(rows) for target in one.labels}
    return texts
