"""How well a model labels posts, alone and with each context."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict
from numpy.typing import NDArray

from ..core.errors import MoodvaneError
from ..core.history import KINDS, no_history, probabilities_of
from ..core.post import LABELS
from .contexts import build_contexts
from .examples import Example, check_classes, classes_of, has_scores_only
from .model import Model
from .probabilities import Floats, softmax
from .regression import towards
from .scorer import Scorer
from .text_batch import NONE, TextBatch

CALIBRATION_BINS = 15
SHARE_WINDOW = 200


class ClassFigures(Struct):
    posts: int
    precision: float
    recall: float
    f1: float


class Figures(Struct):
    """Shares and their means are in percent. An unscored post counts as wrong."""

    posts: int
    unscored: int
    accuracy: float
    macro_f1: float
    macro_recall: float
    calibration_error: float
    # The mean gap between the true and the labelled share of negative posts, in windows.
    negative_share_error: float | None
    classes: dict[str, ClassFigures]
    # True class -> given class -> posts.
    confusion: dict[str, dict[str, int]]


class Gain(Struct):
    """Points of macro-F1 over scoring alone: on all posts, and on those that have the context."""

    posts: int
    overall: float
    where_present: float


class Evaluation(Figures):
    # "all", and each context with the other two left out.
    gains: dict[str, Gain] = {}


class ScoreFigures(Struct):
    """How near the scores are to the true ones. An unscored post counts as 0."""

    posts: int
    unscored: int
    cosine: float
    mean_error: float


def measure(truth: NDArray[np.int64], probabilities: Floats, classes: Sequence[str]) -> Figures:
    """`truth` and the columns of `probabilities` follow `classes`; NaN rows are unscored."""
    count = len(classes)
    scored = ~np.isnan(probabilities[:, 0])
    given = np.where(scored, probabilities.argmax(axis=1), count)
    table = np.bincount(truth * (count + 1) + given, minlength=count * (count + 1))
    table = table.reshape(count, count + 1)
    right, actual, claimed = table.diagonal(), table.sum(axis=1), table.sum(axis=0)[:count]
    precision, recall = 100 * right / claimed.clip(min=1), 100 * right / actual.clip(min=1)
    f1 = 200 * right / (actual + claimed).clip(min=1)

    confidence = probabilities[scored].max(axis=1) / probabilities[scored].sum(axis=1)
    bins = (confidence * CALIBRATION_BINS).astype(int).clip(max=CALIBRATION_BINS - 1)
    gaps = np.bincount(bins, weights=(given == truth)[scored] - confidence)
    share_error = None
    if "negative" in classes:
        negative = classes.index("negative")
        errors = (given == negative).astype(float) - (truth == negative)
        windows = np.array_split(errors, max(1, len(errors) // SHARE_WINDOW))
        share_error = round(100 * float(np.mean([abs(window.mean()) for window in windows])), 2)
    return Figures(
        posts=len(truth),
        unscored=int((~scored).sum()),
        accuracy=round(100 * float(right.sum()) / len(truth), 2),
        macro_f1=round(float(f1[actual > 0].mean()), 2),
        macro_recall=round(float(recall[actual > 0].mean()), 2),
        calibration_error=round(float(abs(gaps).sum() / max(scored.sum(), 1)), 4),
        negative_share_error=share_error,
        classes={
            name: ClassFigures(
                int(actual[i]), *(round(float(x[i]), 2) for x in (precision, recall, f1))
            )
            for i, name in enumerate(classes)
        },
        confusion={
            name: dict(zip([*classes, "unscored"], row, strict=True))
            for name, row in zip(classes, table.tolist(), strict=True)
        },
    )


def evaluate(
    models: Mapping[str, Model], examples: Sequence[Example], context: bool = True
) -> Evaluation:
    """Measure models as they are served, toward each example's target if it has one.

    Only the classes that the examples use are judged.
    """
    known = list(dict.fromkeys(name for model in models.values() for name in model.manifest.labels))
    servable = set(known) <= set(LABELS)
    known = list(LABELS) if servable else known
    classes = classes_of(examples)
    if not classes:
        raise MoodvaneError("no post has a label")
    check_classes(examples, known)
    classes = classes if len(classes) > 1 else known
    rows = np.flatnonzero([bool(example.label) for example in examples])
    truth = np.array([classes.index(examples[row].label) for row in rows.tolist()])
    columns = [known.index(name) for name in classes]

    def figures(probabilities: Floats, among: NDArray[np.bool_] | slice = slice(None)) -> Figures:
        return measure(truth[among], probabilities[rows][among][:, columns].clip(min=1e-9), classes)

    posts = [example.post for example in examples]
    if not servable:
        (model,) = models.values()
        return Evaluation(**asdict(figures(_own_classes(model, TextBatch(posts, {})))))
    texts = TextBatch(posts, models)
    contexts = build_contexts(posts, texts, no_history)
    scorer, targets = Scorer(models), [example.target for example in examples]
    alone = scorer.toward_targets(texts, contexts.alone(), targets)
    if not context:
        return Evaluation(**asdict(figures(alone)))

    gains, informed = {}, alone
    for kind, slots in {**KINDS, "all": slice(None)}.items():
        members = np.zeros_like(contexts.members)
        members[:, slots] = contexts.members[:, slots]
        if (present := np.count_nonzero(members[rows], axis=1) > 0).any():
            mood = scorer.in_context(texts, contexts, members)
            informed = scorer.toward_targets(texts, mood, targets)
            gains[kind] = Gain(
                int(present.sum()),
                round(figures(informed).macro_f1 - figures(alone).macro_f1, 2),
                round(figures(informed, present).macro_f1 - figures(alone, present).macro_f1, 2),
            )
    return Evaluation(**asdict(figures(informed)), gains=gains)


def served_probabilities(models: Mapping[str, Model], examples: Sequence[Example]) -> Floats:
    """What each example gets without context, toward its target if it has one."""
    texts = TextBatch([example.post for example in examples], models)
    mood = probabilities_of(texts.entries[texts.spoken])
    return Scorer(models).toward_targets(texts, mood, [example.target for example in examples])


def judge(
    models: Mapping[str, Model], examples: Sequence[Example], context: bool = True
) -> Evaluation | ScoreFigures:
    """Measure models on the examples' labels or, where they have none, on their scores."""
    if has_scores_only(examples):
        return evaluate_scores(models, examples)
    return evaluate(models, examples, context)


def measure_scores(truth: Floats, scores: Floats) -> ScoreFigures:
    given = np.nan_to_num(scores)
    cosine = float(truth @ given / (np.linalg.norm(truth) * np.linalg.norm(given) + 1e-12))
    mean_error = float(np.abs(truth - given).mean())
    return ScoreFigures(
        len(truth), int(np.isnan(scores).sum()), *np.round([cosine, mean_error], 4).tolist()
    )


def evaluate_scores(models: Mapping[str, Model], examples: Sequence[Example]) -> ScoreFigures:
    """Measure models on scores in [-1, 1]. A regression model is told each post's target."""
    scored = [example for example in examples if example.score is not None]
    texts = TextBatch([example.post for example in scored], {})
    rows, scores = texts.spoken, np.full(len(scored), np.nan, np.float32)
    for language, model in Scorer(models).models.items():
        if len(chosen := np.flatnonzero(texts.codes[rows] == language)):
            aims = model.manifest.regression
            sentences = [
                towards(texts.sentences[rows[index]], scored[index].target if aims else "")
                for index in chosen
            ]
            scores[chosen] = model.score(model.forward(sentences).logits)
    return measure_scores(np.array([example.score for example in scored], np.float32), scores)


def _own_classes(model: Model, texts: TextBatch) -> Floats:
    """Probabilities from a model whose classes aren't sentiments, and so can't be served."""
    probabilities = softmax(
        model.forward([sentence or ["."] for sentence in texts.sentences]).logits
    )
    probabilities[NONE] = np.nan
    return probabilities[texts.spoken]
