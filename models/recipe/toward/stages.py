"""The stages of the toward network: a teacher, its labels, the student and its calibration."""

from collections.abc import Sequence
from functools import cache, partial
from itertools import compress
from pathlib import Path

import msgspec
import numpy as np
import torch

from ....core.post import LABELS, Post
from ...model import Model
from ...networks import Schedule
from ...networks.toward_cnn import WORD_WIDTH
from ...probabilities import Floats, softmax
from ...toward import TowardModel
from ...training.toward import MarkedPosts, TowardBatches, TowardNetwork, fit_toward
from ..calibration import sharpness
from ..corpus import sentence_of
from ..plan import PLANS
from ..stages import Recipe, cached
from ..word_table import described_table
from .questions import teacher_questions
from .rivals import clauses, from_pairs, from_templates, going_on
from .sets import SETS, Targeted, read_targeted
from .teacher import TargetTeacher, teacher_texts

STUDENT = Schedule(epochs=3, batch=256, rate=5e-3, decay=0.05, muon=True)
# How many texts with two rivals are made in each way, and how much one counts beside a real post.
TEMPLATES, PAIRS, MADE_WEIGHT = 12_000, {"en": 30_000, "zh": 6000}, 0.5
GOING_ON = 24_000
SURE = 0.8
# Probabilities that suit single posts shrink a topic's net towards the training topics', which
# are mostly well liked. So logits are multiplied by the first number, and the second is added to
# that of negative. They were chosen on the dev, debate and airline topics; Chinese has no such set.
FOR_TOPICS = {"en": (1.6, 0.3), "zh": (1.0, 0.0)}
# Texts that the teacher labels between saves.
SHARD = 5000


def add_toward(recipe: Recipe, folder: Path) -> None:
    """Train and calibrate the toward network of the model in `folder`."""
    model, labelled = Model(folder), recipe.data.labelled
    student = cached(recipe.work / "toward-student", partial(_student, recipe, model))
    network = TowardNetwork.restore(TowardModel(student))
    sources = (source for source in SETS[recipe.language] if source.has_dev)
    dev = [marked_posts(model, read_targeted(labelled, source, "dev")) for source in sources]
    logits = [TowardBatches(network, p).predict(np.arange(len(p.rows))).numpy() for p, _ in dev]
    sharper, more_negative = FOR_TOPICS[recipe.language]
    factor = sharper * sharpness(logits, [labels.argmax(axis=1) for _, labels in dev])
    network.body.sharpness.fill_(factor)
    network.body.output.bias.data[LABELS.index("negative")] += more_negative / factor
    network.export(folder / "toward", [words for posts, _ in dev for words in posts.sentences[::5]])


def _student(recipe: Recipe, model: Model, folder: Path) -> None:
    language, labelled = recipe.language, recipe.data.labelled
    texts: list[Targeted] = []
    for source in SETS[language]:
        texts += read_targeted(labelled, source, "train") * source.repeats
    made = from_templates(language, TEMPLATES, recipe.corpus.unlabelled)
    # Whole English tweets would teach the network to ignore what a post says after the name.
    halves = clauses(recipe.corpus.unlabelled) if language == "en" else texts
    made += from_pairs(language, PAIRS[language], sure := _plainly_worded(model, halves))
    made += going_on(GOING_ON, halves, sure) if language == "en" else []
    texts += teacher_labels(recipe)
    posts, wanted = marked_posts(model, [*texts, *made])
    wanted[posts.rows >= sum(len(one.labels) for one in texts)] *= MADE_WEIGHT

    torch.manual_seed(0)
    table = described_table(recipe, model, WORD_WIDTH)
    network = TowardNetwork(model.vocabulary, table)
    fit_toward(network, posts, wanted, STUDENT, recipe.work / "toward.checkpoint")
    network.table = table.folded()
    network.export(folder, posts.sentences[:: 1 + len(wanted) // 100])


def _plainly_worded(model: Model, texts: Sequence[Targeted]) -> list[Targeted]:
    """The texts whose mood is surely that of their first target."""
    mood = model.sentiment(model.forward([sentence_of(one.text) for one in texts]).logits)
    labels = [np.argmax(next(iter(one.labels.values()))) for one in texts]
    return list(compress(texts, mood[np.arange(len(texts)), labels] > SURE))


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
