"""One run of one method. Networks are trained, exported and measured as users' models are."""

import contextlib
import io
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, balanced_accuracy_score, f1_score

from benchmarks.peers import rate
from moodvane.cli.main import main
from moodvane.models.contexts import KINDS
from moodvane.models.evaluation import evaluate, evaluate_scores, measure_scores
from moodvane.models.examples import has_scores_only
from moodvane.models.model import Model
from moodvane.models.scorer import Scorer
from moodvane.models.training.context import Stream, fit_context
from moodvane.models.training.train import targets_of, train

from . import classical, vectors
from .data import parts, read


def run(trial, work):
    """The trial's figures, by the name of their row."""
    np.random.seed(trial.run)  # scikit-learn's
    with TemporaryDirectory() as folder, contextlib.redirect_stderr(io.StringIO()):
        if trial.paper == "unseen":
            return _unseen(trial, vectors.load(work, trial.features))
        known, unknown = parts(trial.data, trial.protocol, trial.run)
        features = trial.features
        if features in vectors.MAKERS:
            features = vectors.load(work, features)
        if trial.method in classical.MODELS:
            return {trial.row: _classical(trial, features, known, unknown)}
        if trial.paper == "defaults":
            return _defaults(trial, known, unknown, Path(folder))
        train(known, trial.method, Path(folder), trial.run, features or None)
        if trial.paper == "context":
            return _contexts(trial, known, unknown, Path(folder))
        if has_scores_only(unknown):
            return {trial.row: 100 * evaluate_scores(_models(folder), unknown).cosine}
        return {trial.row: evaluate(_models(folder), unknown, context=False).accuracy}


def _models(folder):
    model = Model(Path(folder))
    return {model.manifest.language: model}


def _classical(trial, features, known, unknown):
    if has_scores_only(known):
        given = classical.predict(trial.method, features, known, [e.score for e in known], unknown)
        return 100 * measure_scores(np.array([e.score for e in unknown]), given).cosine
    known, unknown = ([e for e in part if e.label] for part in (known, unknown))
    classes = sorted({example.label for example in known})
    taught, truth = ([classes.index(e.label) for e in part] for part in (known, unknown))
    # Linear regression gives numbers, which are rounded to the nearest class.
    given = classical.predict(trial.method, features, known, taught, unknown)
    given = given.round().clip(0, len(classes) - 1).astype(int)
    if trial.paper == "context":
        return 100 * f1_score(truth, given, average="macro")
    return 100 * accuracy_score(truth, given)


def _contexts(trial, known, unknown, folder):
    """One local part, with a context part trained anew for each context."""
    models = _models(folder)
    figures = {
        f"{trial.method}, local only": evaluate(models, unknown, context=False).macro_f1,
        f"{trial.method}, all three": (everything := evaluate(models, unknown)).macro_f1,
    }
    labels = Model(folder).manifest.labels
    stream = Stream([example.post for example in known], targets_of(known, labels))
    for kind in KINDS:
        if trial.method == "context-cnn" and kind in everything.gains:
            (folder / "context.onnx").unlink(missing_ok=True)
            fit_context(folder, [stream], [kind], seed=trial.run)
            gain = evaluate(_models(folder), unknown).gains[kind].overall
            figures[f"context-cnn, {kind} alone"] = figures["context-cnn, local only"] + gain
    return figures


def _defaults(trial, known, unknown, folder):
    """`moodvane train` with no options, and how fast its model then scores Weibo posts."""
    rows = ({"text": example.post.text, "label": example.label} for example in known)
    (file := folder / "posts.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(rows))
    start = time.process_time()
    with contextlib.redirect_stdout(io.StringIO()):
        main(["train", str(file), "--arch", trial.method, "--out", str(folder / "model")])
    seconds = time.process_time() - start
    models = _models(folder / "model")
    accuracy = evaluate(models, unknown).accuracy
    texts = [example.post.text for example in read("zh/smp_usual_train")[:10_000]]
    figures = {
        "accuracy": accuracy,
        "CPU seconds to train": seconds,
        "posts a CPU second": rate(Scorer(models).score, texts),
    }
    return {f"{trial.method}\t{column}": figure for column, figure in figures.items()}


def _unseen(trial, table):
    """A classifier learns the sides of the lexicon words in the corpus, and judges the others."""
    negative, positive = (set(vectors.lexicon(side)) for side in ("negative", "positive"))
    seen, unseen = [], []
    for word in sorted(negative ^ positive):
        if (vector := table.get(word)) is not None:
            (seen if word in table.rows else unseen).append((vector, word in positive))
    judge = LogisticRegression(max_iter=1000, class_weight="balanced").fit(*zip(*seen, strict=True))
    inputs, truth = zip(*unseen, strict=True)
    return {trial.row: 100 * balanced_accuracy_score(truth, judge.predict(inputs))}
