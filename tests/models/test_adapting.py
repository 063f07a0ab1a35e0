"""`train --from` on corrections, which are a sample of mistakes only."""

import json
import random

import numpy as np

from moodvane.api.labelled import examples_in
from moodvane.cli.main import main
from moodvane.core.post import LABELS
from moodvane.ingest.options import ReadOptions
from moodvane.models import load
from moodvane.models.evaluation import evaluate, served_probabilities

NOUNS = ("order", "room", "seat", "bill", "car", "app", "lunch")
THINGS = [f"{a} {b}" for a in ("my", "the", "our") for b in NOUNS]


def train(tmp_path, rows, *options):
    (file := tmp_path / "labelled.jsonl").write_text("\n".join(map(json.dumps, rows)))
    out = tmp_path / "model"
    assert main(["train", str(file), "--from", "en", "--out", str(out), "--json", *options]) == 0
    return load(out)


def test_training_on_mistakes_leaves_other_posts_as_good_and_claims_no_gain(data, tmp_path, capsys):
    shipped = load()
    posts = examples_in([data / "labelled/en/semeval_dev.jsonl.xz"], ReadOptions())
    random.Random(0).shuffle(posts)
    given = served_probabilities(shipped.models, posts).argmax(axis=1)
    wrong = [row for row, label in enumerate(given) if LABELS[label] != posts[row].label]
    rows = [{"text": posts[row].post.text, "label": posts[row].label} for row in wrong[:200]]
    adapted, others = train(tmp_path, rows), posts[wrong[200] :]

    before, after = (evaluate(one.models, others, False).macro_f1 for one in (shipped, adapted))
    assert after > before - 2
    printed = json.loads(capsys.readouterr().out)
    assert printed["ordinary"] > printed["before"]["posts"] / 2
    assert printed["after"]["macro_f1"] < printed["before"]["macro_f1"] + 5
    old, new = (one.score(e.post for e in others) for one in (shipped, adapted))
    kept = [(a.emotion, a.genre) == (b.emotion, b.genre) for a, b in zip(old, new, strict=True)]
    assert np.mean(kept) > 0.9


def test_corrections_teach_jargon(tmp_path):
    texts = [f"{thing} got zorbed {when}" for thing in THINGS for when in ("today", "on monday")]
    texts = [text + " :)" * (row % 2) for row, text in enumerate(texts)]
    wrong = [post.text for post in load().score(texts) if post.label != "negative"]
    adapted = train(tmp_path, [{"text": t, "label": "neg"} for t in wrong], "--held-out=0")
    found = adapted.score(["your ticket got zorbed", "my order came today", "I love my room"])
    assert found[0].label == "negative"
    assert "negative" not in (found[1].label, found[2].label)


def test_labels_toward_a_target_change_the_toward_network_alone(tmp_path):
    forms = [f"{thing} came from Acme {when}" for thing in THINGS for when in ("today", "by post")]
    rows = [{"text": text, "target": "Acme", "label": "positive"} for text in forms]
    rows += [
        {"text": f"Acme ruined {x}", "target": "Acme", "label": "negative"} for x in THINGS * 3
    ]
    adapted = train(tmp_path, rows, "--held-out=0")
    texts = ["the parcel came from Zenith today", "I hate Zenith"]
    old, new = (one.score(texts, "Zenith") for one in (load(), adapted))
    assert new[0].toward["Zenith"].positive > old[0].toward["Zenith"].positive
    assert new[1].toward["Zenith"].label == "negative"
    assert [post.positive for post in new] == [post.positive for post in old]
    assert adapted.id != load().id
