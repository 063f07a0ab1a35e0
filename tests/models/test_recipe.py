import json
import lzma

import pytest
import torch
from transformers import BertConfig, BertModel, BertTokenizer

from moodvane.cli.main import main
from moodvane.models import load
from moodvane.models.networks import Schedule
from moodvane.models.recipe import corpus, plan, stages
from moodvane.models.recipe.phrases import phrases


def write(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(lzma.compress("".join(json.dumps(row) + "\n" for row in rows).encode()))


def posts(count, seed):
    return [
        {"id": f"{seed}-{n}", "text": text, "label": label, "author": f"{seed}-{n % 90}"}
        for n, (text, label) in enumerate(phrases("en", count, seed))
    ]


@pytest.fixture
def small_plan(tmp_path, monkeypatch):
    """A made-up data folder, and a teacher small enough to train in a test."""
    write(tmp_path / "data/labelled/en/shop_train.jsonl.xz", posts(600, 1))
    secret = {"text": "Quixotic zeppelins, @one http://t.co/a", "label": "neutral"}
    write(tmp_path / "data/labelled/en/shop_test.jsonl.xz", [secret])
    write(tmp_path / "data/stream.jsonl.xz", [*posts(300, 2), {"text": "quixotic zeppelins @two"}])
    known = sorted({word for post in posts(2000, 1) for word in post["text"].lower().split()})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *known]
    BertTokenizer({piece: n for n, piece in enumerate(pieces)}).save_pretrained(tmp_path / "bert")
    shape = {"hidden_size": 48, "num_attention_heads": 2, "intermediate_size": 48}
    BertModel(BertConfig(vocab_size=len(pieces), num_hidden_layers=1, **shape)).save_pretrained(
        tmp_path / "bert"
    )
    shop = (plan.LabelledSet("shop", contexts=1),)
    small = plan.Plan(str(tmp_path / "bert"), shop, (), ("stream.jsonl.xz",), polishes=2)
    monkeypatch.setitem(plan.PLANS, "en", small)
    monkeypatch.setattr(corpus, "PHRASE_COUNT", 1000)
    monkeypatch.setattr(stages, "ONE_PASS", Schedule(epochs=3, batch=32, rate=2e-3))
    monkeypatch.setattr(stages, "TEACHER", Schedule(epochs=2, batch=32, rate=1e-3))
    # Planning a kernel for each shape takes far longer than so small a network does.
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)
    monkeypatch.setattr(stages, "STUDENT", Schedule(epochs=3, batch=64))


def test_the_recipe_makes_a_model_resumes_and_keeps_test_texts_out(small_plan, tmp_path, capsys):
    command = ["distil", "en", "--variations", "500"]
    command += [f"--{name}={tmp_path / name}" for name in ("data", "work", "out")]
    assert main(command) == 0
    assert "teacher" in capsys.readouterr().err
    scorer = load(tmp_path / "out")
    assert scorer.models["en"].has_context
    unseen = posts(300, 9)
    results = scorer.score(post["text"] for post in unseen)
    right = [ours.label == post["label"] for ours, post in zip(results, unseen, strict=True)]
    assert sum(right) > 0.7 * len(unseen)

    gathered = stages.Recipe(None, "en", tmp_path / "work" / "en", 500).corpus
    assert gathered.unlabelled
    assert not any("zeppelins" in text for text in gathered.unlabelled)

    assert main(command) == 0
    assert "making" not in capsys.readouterr().err
    assert load(tmp_path / "out").id == scorer.id
