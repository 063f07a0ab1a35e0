"""`score`, `evaluate` and `train --from`."""

import json
import os
import subprocess
import sys

import msgspec

from moodvane.cli.main import main
from moodvane.models import load


def command(*arguments, stdin=b"", before="", **environment):
    program = f"import sys; {before}from moodvane.cli.main import main; sys.exit(main())"
    return subprocess.run(
        [sys.executable, "-P", "-c", program, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        env=os.environ | environment,
    )


def test_score_gives_one_post_a_line_as_python_does_and_needs_no_torch():
    texts = ["I love it #a", "", "太差了//@甲:很好", "so so #a", "{not json"]
    stdin = "\r\n".join(texts).encode("utf-8-sig")
    done = command("score", "--json", stdin=stdin, before="sys.modules['torch'] = None; ")
    assert list(map(json.loads, done.stdout.splitlines())) == msgspec.to_builtins(
        load().score(texts)
    )


def test_posts_on_standard_input_are_each_others_context():
    posts = [
        {"id": "1", "text": "worst ever", "author": "u"},
        {"id": 2, "text": "ok", "author": "u"},
    ]
    stdin = "".join(json.dumps(post) + "\n" for post in posts).encode()
    last = json.loads(command("score", "--json", "--explain", stdin=stdin).stdout.splitlines()[1])
    assert last["id"] == "2"
    assert last["explanation"]["context"]["author"] == ["1"]
    assert last["explanation"]["with_context"]["negative"] == last["negative"]


def test_a_gbk_console_gets_what_it_can_show_and_no_escape_codes():
    done = command("score", "退款😡\x1b[2J", PYTHONIOENCODING="gbk")
    assert done.stdout.decode("gbk").strip().endswith("退款? [2J")


def test_training_without_torch_names_the_install_command(tmp_path):
    done = command("train", "a.csv", "--out", tmp_path, before="sys.modules['torch'] = None; ")
    assert done.returncode == 1
    assert b'pip install ".[train]"' in done.stderr
    assert b"Traceback" not in done.stderr


def test_a_shipped_model_learns_a_users_jargon(tmp_path, capsys):
    things = [f"{a} {b}" for a in ("my", "the", "this", "our") for b in "abcdefghijklmnopqrstuvwxy"]
    verdicts = {"zorbed": "Negative", "quaffled": "Positive", "listed": "Neutral"}
    rows = [f"{thing} got {word};{label}" for thing in things for word, label in verdicts.items()]
    (labelled := tmp_path / "labelled.csv").write_text("\n".join(["Text;Sentiment", *rows]))
    out = str(tmp_path / "model")
    assert main(["train", str(labelled), "--from", "en", "--out", out, "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert figures["before"]["accuracy"] < 80 < 95 < figures["after"]["accuracy"]
    assert [post.label for post in load(out).score(["I love it", "I hate it"])] == [
        "positive",
        "negative",
    ]

    assert main(["evaluate", str(labelled), "--model", out]) == 0
    assert "true \\ given" in capsys.readouterr().out


def test_score_toward_a_term_or_each_lines_own_target():
    text = "I love Acme but I hate Zenith"
    records = [{"text": text, "target": "Zenith"}, {"text": text}, {"text": text, "target": [1]}]
    stdin = "\n".join([text, *map(json.dumps, records)]).encode()
    done = command("score", "--json", "--toward", "Acme", stdin=stdin)
    found = [json.loads(line)["toward"] for line in done.stdout.splitlines()]
    assert [{name: one["label"] for name, one in toward.items()} for toward in found] == [
        {"Acme": "positive"},
        {"Zenith": "negative"},
        {"Acme": "positive"},
        {"Acme": None},
    ]
    assert b"target is not a text" in done.stderr


def test_score_refuses_an_endless_line_after_answering_those_before_it():
    done = command("score", stdin=b"lovely\n" + b"a " * 10_000_000)
    assert (done.returncode, done.stdout.split()[0]) == (1, b"positive")
    assert b"longer than 16,000,000" in done.stderr
