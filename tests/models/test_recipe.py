import json
import lzma
from itertools import count

import numpy as np
import pytest
import torch
from transformers import BertConfig, BertModel, BertTokenizer

from moodvane.api.labelled import data_in
from moodvane.cli.main import main
from moodvane.core.post import Post
from moodvane.models import load
from moodvane.models.networks import Schedule
from moodvane.models.recipe import corpus, heads, plan, stages, student
from moodvane.models.recipe.contrasts import contrasts
from moodvane.models.recipe.descriptions import DescribedTable, usual_spellings
from moodvane.models.recipe.phrases import phrases
from moodvane.models.recipe.toward import rivals, sets
from moodvane.models.recipe.toward import stages as toward_stages
from moodvane.models.training.context_settings import ContextSettings
from moodvane.models.training.fit import fit


def write(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(lzma.compress("".join(json.dumps(row) + "\n" for row in rows).encode()))


def posts(many, seed):
    return [
        {"id": f"{seed}-{n}", "text": text, "label": label, "author": f"{seed}-{n % 90}"}
        for n, (text, label) in enumerate(phrases("en", many, seed))
    ]


def targeted(many, seed):
    made = contrasts("en", many, seed)
    return [{"text": t, "target": n, "label": x} for t, named in made for n, x in named.items()]


@pytest.fixture
def small_plan(tmp_path, monkeypatch):
    """A made-up data folder, and a teacher small enough to train in a test."""
    write(tmp_path / "data/labelled/en/shop_train.jsonl.xz", posts(1200, 1))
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
    bert = str(tmp_path / "bert")
    embedding_sources = (plan.EmbeddingSource(bert), plan.EmbeddingSource(bert, layer=1))
    shop = (plan.LabelledSet("shop", contexts=1),)
    streams = ("stream.jsonl.xz",)
    small = plan.Plan(bert, embedding_sources, shop, (), streams, ContextSettings(), polishes=2)
    monkeypatch.setitem(plan.PLANS, "en", small)
    monkeypatch.setattr(corpus, "PHRASE_COUNT", 1000)
    monkeypatch.setattr(stages, "ONE_PASS", Schedule(epochs=3, batch=32, rate=2e-3))
    monkeypatch.setattr(stages, "TEACHER", Schedule(epochs=2, batch=32, rate=1e-3))
    monkeypatch.setattr(student, "READER_WIDTH", 16)
    monkeypatch.setattr(student, "STUDENT", Schedule(epochs=3, batch=64, muon=True))

    folder, feelings = tmp_path / "data/labelled/en", {"negative": ["anger"], "positive": ["joy"]}
    felt = [post | {"emotions": feelings.get(post["label"], [])} for post in posts(600, 3)]
    write(folder / "feelings_train.jsonl.xz", felt)
    write(folder / "brands_train.jsonl.xz", targeted(300, 4))
    write(folder / "brands_dev.jsonl.xz", targeted(50, 5))
    monkeypatch.setitem(heads.EMOTION_SETS, "en", {"feelings": 1.0})
    monkeypatch.setitem(sets.SETS, "en", (sets.TargetSet("brands", 200, 50, 50, swaps_names=True),))
    monkeypatch.setattr(heads, "genre_labels", lambda *_: {"Two dead in bridge collapse": "news"})
    monkeypatch.setattr(heads, "GENRE_PHRASES", 600)
    monkeypatch.setitem(heads.MORE_TEXTS, "en", 300)
    for name in ("FIRST_ROUND", "SECOND_ROUND"):
        monkeypatch.setattr(heads, name, Schedule(epochs=3, batch=64, rate=5e-3))
    monkeypatch.setattr(toward_stages, "TEMPLATES", 1000)
    monkeypatch.setattr(toward_stages, "GOING_ON", 100)
    monkeypatch.setitem(toward_stages.PAIRS, "en", 100)
    monkeypatch.setattr(
        toward_stages, "STUDENT", Schedule(epochs=2, batch=64, rate=5e-3, muon=True)
    )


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

    joyful = [ours.emotion == "joy" for ours in results if ours.label == "positive"]
    assert np.mean(joyful) > 0.6
    assert {ours.genre for ours in results} <= {"personal", "news", "promotion"}
    pairs = targeted(100, 6)
    scored = scorer.score_alone([Post(p["text"]) for p in pairs], [p["target"] for p in pairs])
    given = [
        (one.toward[p["target"]], one, p["label"]) for one, p in zip(scored, pairs, strict=True)
    ]
    aimed, whole = (np.mean([row[at].label == row[2] for row in given]) for at in (0, 1))
    assert aimed > whole + 0.05

    gathered = stages.Recipe(None, "en", tmp_path / "work" / "en", 500).corpus
    assert gathered.unlabelled
    assert not any("zeppelins" in text for text in gathered.unlabelled)

    assert main([*command, "--from", str(tmp_path / "out")]) == 0
    assert "making" not in capsys.readouterr().err
    assert load(tmp_path / "out").id == scorer.id


def test_a_clause_is_about_its_first_word():
    found = rivals.clauses(
        ["@ wow, It's so very good! I ran but the soup was cold", "the cat ate the fish"]
    )
    assert {(one.text, *one.labels) for one in found} == {
        ("it is so very good", "it"),
        ("the soup was cold", "the"),
    }


def test_joined_rivals_keep_their_own_labels():
    praise = sets.Targeted("I adore Acme.", {"acme": [0, 0, 1]})
    attack = sets.Targeted("Zed robbed us", {"Zed": [1, 0, 0]})
    made = rivals.from_pairs("en", 30, [praise, attack])
    assert made
    for one in made:
        bad, good = sorted(one.labels, key=one.labels.get, reverse=True)
        assert f"I adore {good}" in one.text
        assert f"{bad} robbed us" in one.text


def test_emoticons_and_stock_phrases_are_learnt_but_copies_are_not(tmp_path, monkeypatch):
    def rows(*texts):
        return [{"text": text, "label": "positive"} for text in texts]

    held = rows("[心]", "加油//@甲:明天考试", "这家店的汤真是好喝")
    fresh = rows("[心][心]", "加油//@乙:比赛开始了")
    copies = rows("[心]", "这家店的汤真是好喝！[赞]", "//@丙:这家店的汤真是好喝", "@丁")
    for part, written in {"train": fresh + copies, "dev": rows("不错"), "test": held}.items():
        write(tmp_path / f"labelled/zh/shop_{part}.jsonl.xz", written)
    monkeypatch.setitem(
        plan.PLANS, "zh", plan.Plan("", (), (plan.LabelledSet("shop"),), (), (), ContextSettings())
    )
    assert corpus.gather(data_in(tmp_path, "zh")).train["shop"].texts == ["[心][心]", "加油"]


def test_a_word_that_was_never_met_learns_from_one_that_is_described_alike():
    torch.manual_seed(0)
    kinds = np.random.default_rng(0).normal(size=(2, 32)).astype(np.float32)
    table = DescribedTable(kinds[[0, 1, 0, 1]], width=4, reader_width=16)
    met = np.array([1, 2])

    def loss(rows):
        return torch.nn.functional.cross_entropy(table(torch.tensor(rows)), torch.tensor(rows))

    fit(table, loss, met, np.ones(3), Schedule(epochs=30, rate=0.01))
    assert table.folded()(torch.tensor([3, 4])).softmax(1)[[0, 1], met].min() > 0.9


def test_words_are_described_as_they_are_usually_written():
    texts = ["#NoMoreDelays at last", "#NoMoreDelays At noon, at one", "#nomoredelays"]
    assert usual_spellings(["nomoredelays", "at", ":)"], texts) == ["NoMoreDelays", "at", ":)"]


def test_muon_moves_the_kernels_and_resumes_where_it_stopped(tmp_path, monkeypatch):
    inputs = torch.randn(8, 5, 3, generator=torch.Generator().manual_seed(0))

    def kernel(epochs=3, checkpoint=None, fail_at=None):
        torch.manual_seed(0)
        layer, steps = torch.nn.Conv1d(5, 6, 3), count()

        def loss(rows):
            if next(steps) == fail_at:
                raise KeyboardInterrupt
            return layer(inputs[rows]).square().mean()

        if epochs:
            fit(layer, loss, np.arange(8), np.ones(8), Schedule(epochs, 4, muon=True), checkpoint)
        return layer.weight

    monkeypatch.setattr("moodvane.models.training.fit.CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        kernel(checkpoint=tmp_path / "run", fail_at=3)
    assert (tmp_path / "run").exists()
    assert torch.equal(kernel(checkpoint=tmp_path / "run"), kernel())
    assert not torch.allclose(kernel(), kernel(epochs=0))
