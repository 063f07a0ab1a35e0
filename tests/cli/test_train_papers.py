"""`train` with word vectors, and on scores."""

import json
import random

import numpy as np
import pytest

from moodvane.cli.main import main
from moodvane.models import load
from moodvane.models.embeddings.vectors import WordVectors, write_vectors
from moodvane.models.model import Model
from moodvane.models.training.start import SPREAD, joined

# The last word of each side is in no training post.
SIDES = {"negative": ["糟糕", "失望", "难受", "讨厌"], "positive": ["满意", "开心", "漂亮", "喜欢"]}
THINGS = ["服务", "房间", "价格", "手机"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dice = random.Random(0)
    rows = [
        f"{dice.choice(THINGS)}很{dice.choice(words[:-1])}，{n},{side}"
        for n in range(60)
        for side, words in SIDES.items()
    ]
    (tmp_path / "posts.csv").write_text("\n".join(["text,label", *rows]), "utf-8")
    return tmp_path


def write_sided_vectors(path, units):
    """Vectors that lean one way for each side. `units` says what of a word gets one."""
    leans = {"negative": -1, "positive": 1}
    table = {unit: leans[side] for side in SIDES for word in SIDES[side] for unit in units(word)}
    table |= {unit: 0 for word in THINGS for unit in units(word)}
    noise = np.random.default_rng(0).normal(0, 0.1, (len(table), 12))
    matrix = (np.array(list(table.values()))[:, None] + noise).astype(np.float32)
    write_vectors(WordVectors(list(table), matrix), path)


def train(*options, file="posts.csv"):
    return main(["train", file, "--out", "model", *options])


@pytest.mark.parametrize(
    ("arch", "units"),
    [("text-cnn", str.split), ("text-cnn", list), ("context-cnn", str.split)],
    ids=["words", "characters", "context-cnn"],
)
def test_embeddings_teach_words_that_no_post_has(folder, arch, units):
    write_sided_vectors(folder / "v.txt", units)
    assert train("--arch", arch, "--embeddings", "v.txt", "--held-out", "0") == 0
    scored = load("model").score(["房间很讨厌", "房间很喜欢"])
    assert [post.label for post in scored] == ["negative", "positive"]
    assert min(scored[0].negative, scored[1].positive) > 0.8
    assert ("房间" in Model(folder / "model").vocabulary.known) == (units is str.split)


def test_joined_embeddings_keep_each_ones_words():
    first = WordVectors(["a", "b"], np.array([[1], [3]], np.float32))
    second = WordVectors(["c", "b"], np.array([[0, 40], [40, 0]], np.float32))
    both = joined([first, second])
    assert both.words == ["a", "b", "c"]
    assert both.matrix / SPREAD == pytest.approx(np.array([[-1, 0, 0], [1, 1, -1], [0, -1, 1]]))


def test_a_model_lends_its_words_and_can_be_adapted(folder):
    assert train("--arch", "bilstm", "--embeddings", "zh", "--held-out", "0", "--epochs", "1") == 0
    assert "讨厌" in Model(folder / "model").vocabulary.known
    assert main(["train", "posts.csv", "--from", "model", "--out", "next"]) == 0
    assert Model(folder / "next").manifest.arch == "bilstm"


def test_scores_are_regressed_evaluated_and_served_as_three_classes(folder, capsys):
    moves = {"slump": -0.6, "listed": 0.0, "soar": 0.6}
    rows = [
        json.dumps({"text": f"{firm} {word} on day {n}", "score": score, "target": "Acme"})
        for n, firm in enumerate(["Acme shares", "Shares"] * 40)
        for word, score in moves.items()
    ]
    (folder / "scores.jsonl").write_text("\n".join(rows))
    assert train("--arch", "dlma-cnn", "--epochs", "12", "--json", file="scores.jsonl") == 0
    assert json.loads(capsys.readouterr().out)["held out"]["cosine"] > 0.95
    assert main(["evaluate", "scores.jsonl", "--model", "model", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["mean_error"] < 0.1
    scored = load("model").score([f"Shares {word} on day 3" for word in moves])
    assert [post.label for post in scored] == ["negative", "neutral", "positive"]
    assert main(["train", "posts.csv", "--from", "model", "--out", "next"]) == 1


@pytest.mark.parametrize(
    ("file", "options", "message"),
    [
        ("posts.csv", "--arch transformer", "text-cnn"),
        ("posts.csv", "--embeddings absent.txt", "no file of word vectors"),
        ("posts.csv", "--embeddings posts.csv", "word2vec"),
        ("posts.csv", "--embeddings latin.txt", "none of the posts' words"),
        ("posts.csv", "--embeddings latin.txt --from zh", "starts a new model"),
        ("posts.csv", "--held-out 1", "--held-out must be"),
        ("posts.csv", "--epochs 0", "--epochs must be"),
        ("stars.csv", "--arch dlma-cnn", "from -1 to 1"),
    ],
)
def test_mistakes_are_named(folder, capsys, file, options, message):
    (folder / "latin.txt").write_text("2 2\ngood 1 2\nbad 3 4\n")
    (folder / "stars.csv").write_text("text,score\n" + "a fine shop,5\na poor shop,1\n" * 20)
    assert train(*options.split(), file=file) == 1
    assert message in capsys.readouterr().err
    assert not (folder / "model").exists()
