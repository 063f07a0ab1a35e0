"""The shipped models' toward, genre and emotion, through a replay."""

import json

import msgspec
from made_up import post

import moodvane
from moodvane.cli.main import main

TEXTS = [
    "I love my Acme, it is wonderful, but Bolt is terrible and I hate it",
    "I am so angry, Acme lost my order again, this is outrageous",
    "Acme reports quarterly results, shares unchanged, officials say - Reuters https://t.example/a",
]


def test_they_reach_topics_searches_the_summary_and_out(tmp_path, capsys):
    file, out, folder = tmp_path / "posts.jsonl", tmp_path / "out.jsonl", tmp_path / "data"
    posts = [post(n, n, TEXTS[n % 3]) for n in range(60)]
    file.write_bytes(msgspec.json.Encoder().encode_lines(posts))
    topics = ["Acme=acme", "Bolt=bolt", "Press=acme genre:news", "Angry=emotion:anger -bolt"]
    flags = [f"--topic={topic}" for topic in topics]
    assert main(["replay", str(file), *flags, "--out", str(out), "--data-dir", str(folder)]) == 0
    rivals, angry, news = map(json.loads, out.read_text().splitlines()[:3])
    assert {name: one["label"] for name, one in rivals["toward"].items()} == {
        "Acme": "positive",
        "Bolt": "negative",
    }
    assert (angry["emotion"], angry["topics"]) == ("anger", ["Acme", "Angry"])
    assert (news["genre"], list(news["toward"])) == ("news", ["Acme", "Press"])

    (line,) = (line for line in capsys.readouterr().out.splitlines() if line.endswith("  Acme"))
    _, _, negative, _, positive, net, *_ = line.replace("%", "").split()
    assert abs(float(positive) - float(negative) - float(net)) <= 0.6
    with moodvane.open(data_dir=folder) as workspace:
        for query in ("genre:news", "emotion:anger -bolt"):
            assert workspace.search(query=query)["total"] == 20
