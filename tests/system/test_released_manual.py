"""Every Python name, command and flag that the manual of release 0.1.0 shows still works.

The lines here are that manual's, and stay as they are when today's manual changes.
"""

import json
import shlex
import shutil
import signal
from pathlib import Path

import pandas as pd
import pytest
from cluster.processes import stop, wait_for
from receiver import SECRET, Receiver

from moodvane.api.opening import open_store, settings
from moodvane.cli.main import build_parser, main

RELEASED = Path(__file__).parents[1] / "released"
FLAGS = json.loads((RELEASED / "flags.json").read_bytes())

SETTINGS = """
[[topics]]
name = "Acme"
query = "acme"
sensitivity = "normal"
alert_words = ["recall", "召回"]

[[alerts.channels]]
name = "on call"
kind = "feishu"
url_env = "FEISHU_WEBHOOK"
secret_env = "FEISHU_SECRET"

[[sources.files]]
path = "posts.jsonl"

[dashboard]
port = 0
"""


@pytest.fixture
def folder(commands, monkeypatch):
    """The working folder, with each file that the manual names."""
    here = commands.folder
    (here / "crawl").mkdir()
    for name in ("posts.jsonl", "last-month.jsonl", "crawl/posts.jsonl"):
        shutil.copy(RELEASED / "posts.jsonl", here / name)
    posts = pd.read_json(RELEASED / "expected/replay/posts.jsonl", lines=True, dtype=False)
    posts = posts[["id", "created_at", "text", "label"]][posts.text != ""]
    posts.to_csv(here / "微博.csv", index=False)
    posts.rename(columns={"text": "body"}).to_csv(here / "crawl/more.csv", index=False)
    english = posts[posts.text.map(str.isascii)]
    english.to_csv(here / "labelled.csv", index=False)
    scores = english.label.map({"negative": -0.8, "neutral": 0.0, "positive": 0.8})
    headlines = english[["text"]].assign(score=scores, target="Acme")
    headlines.to_json(here / "headlines.jsonl", orient="records", lines=True)
    for name in ("archive.jsonl.xz", "tweets.jsonl.xz"):
        english.to_json(here / name, orient="records", lines=True, date_format="iso")
    (here / "moodvane.toml").write_text(SETTINGS, "utf-8")
    monkeypatch.chdir(here)
    with Receiver() as chat:
        given = {"FEISHU_WEBHOOK": chat.url("feishu"), "FEISHU_SECRET": SECRET, "BROWSER": "true"}
        for name, value in given.items():
            monkeypatch.setenv(name, value)
        commands.environment |= given
        yield here


@pytest.fixture
def run(folder, capsys):
    """Runs a line, and returns what it printed. A file that it names with --out must be there."""

    def run_line(line):
        words = shlex.split(line)[1:]
        status, printed = main(words), capsys.readouterr()
        assert status == 0, printed
        assert "--out" not in words or (folder / words[words.index("--out") + 1]).exists()
        return printed.out

    return run_line


def serve(commands, line, said):
    """Runs a line that goes on until Ctrl-C."""
    process = commands.start(*shlex.split(line)[1:])
    wait_for(lambda: said in process.log.read_text(), process)
    process.send_signal(signal.SIGINT)
    assert process.wait(120) in (0, 130)
    assert "Traceback" not in process.log.read_text()


@pytest.mark.parametrize("command", FLAGS)
def test_each_flag_and_its_choices(command):
    (commands,) = build_parser(command)._subparsers._group_actions
    actions = commands.choices[command]._actions
    now = {name: one.choices for one in actions for name in one.option_strings or [one.dest]}
    for flag, choices in FLAGS[command].items():
        assert flag in now
        assert not now[flag] or set(choices) <= set(now[flag])


def test_scoring_in_python():
    from moodvane.core.post import Post
    from moodvane.models import load

    for post in load().score(["No complaints so far", "这次很不满意"]):
        assert post.negative + post.neutral + post.positive == pytest.approx(1, abs=0.001)
    scorer = load()
    assert [one.label for one in scorer.score(["I love it", "太差了"])] == ["positive", "negative"]

    earlier = Post("Third delay this week", id="1", author="u1")
    why = scorer.explain(Post("and again", id="2", author="u1"), history=[earlier])
    assert all([why.label, why.words, why.alone, why.with_context])
    assert why.context["author"] == ["1"]


def test_reading_in_python(folder):
    from moodvane.ingest.archives import Archives
    from moodvane.ingest.options import ReadOptions

    (folder / "crawl/posts.jsonl").unlink()
    archives = Archives(["crawl/"], ReadOptions(mapping={"text": "body"}))
    rows = [(len(b.posts), len(b.rejected), b.ignored) for b in archives.in_time_order()]
    assert list(map(sum, zip(*rows, strict=True))) == [len(pd.read_csv("crawl/more.csv")), 0, 0]
    assert isinstance(archives.notes(), list)


def test_scoring_and_inspecting(run, folder, monkeypatch):
    assert "positive" in run('moodvane score "The new update is brilliant" "又延误了[怒]"')
    assert "words:" in run('moodvane score --explain "I never liked this app"')
    with (folder / "posts.jsonl").open() as posts:
        monkeypatch.setattr("sys.stdin", posts)
        assert len(run("moodvane score --json").splitlines()) == 394
    (folder / "crawl/more.csv").unlink()
    for name in ("posts.jsonl", "微博.csv", "crawl/"):
        assert "posts" in run(f"moodvane inspect {name}")


@pytest.mark.parametrize(
    ("replay", "report", "export"),
    [
        (
            "posts.jsonl --topic 'refunds=refund* OR 退款' --out scored.csv",
            "--topic refunds --out refunds.html",
            "--out posts.csv",
        ),
        ("微博.csv --topic '退款=退款 OR 退钱'", "--topic 退款 --out 简报.html", "--out 帖子.csv"),
    ],
)
def test_the_quick_starts_replay(run, commands, replay, report, export):
    serve(commands, f"moodvane replay {replay} --dashboard", "until Ctrl-C")
    serve(commands, "moodvane dashboard", "The dashboard is at")
    run(f"moodvane report {report}")
    run(f"moodvane export {export}")


def test_exports_and_forgetting(run):
    run("moodvane replay posts.jsonl --topic 'phones=pixelotl OR 螈点' --topic 'recall=#recall'")
    name = json.loads(run("moodvane replay posts.jsonl --json"))["workspace"]
    run("moodvane report --topic Acme --last 24h --ui zh --timezone Asia/Shanghai --out brief.html")
    period = "--from 2026-03-01 --to 2026-03-02"
    run(f"moodvane export --topic Acme {period} --label negative --out posts.csv")
    assert set(pd.read_csv("posts.csv").label) == {"negative"}
    run("moodvane export series --step hour --out series.parquet")
    assert run("moodvane export --query 'refund OR 退款'") == ""
    assert "Removed" in run("moodvane forget --post 1001")
    assert "Removed" in run("moodvane forget --author u7")
    assert "Removed" in run(f"moodvane forget --workspace {name} --all")


def test_watching_live(run, commands):
    assert "FAILED" not in run("moodvane doctor")
    assert run("moodvane test-alert") == "on call: sent\n"
    assert "At each sensitivity" in run("moodvane backtest last-month.jsonl --topic Acme=acme")
    serve(commands, "moodvane run", "Dashboard: ")
    serve(commands, "moodvane demo", "Dashboard: ")


def test_the_roles_by_hand(folder, commands, configure, topic, redis):
    (folder / "moodvane.toml").unlink()
    commands.run("init")
    configure(SETTINGS)
    commands.run("doctor", "--kafka", topic.servers)
    roles = [commands.start(role) for role in ("worker", "alerter", "dashboard", "ingest")]
    with open_store(settings(redis=redis.url, workspace="live")) as store:
        wait_for(lambda: store.status().counts.accepted > 300, *roles)
    wait_for(lambda: "The dashboard is at" in roles[2].log.read_text(), *roles)
    commands.run("ingest", "posts.jsonl")
    before, demo = topic.size(), commands.start("ingest", "--demo")
    wait_for(lambda: topic.size() > before, demo)
    for role in [demo, *roles]:
        stop(role)


def test_adapting_a_model(run, folder):
    from moodvane import open as open_workspace
    from moodvane.models import load

    run("moodvane replay posts.jsonl")
    with open_workspace() as workspace:
        for number in range(1001, 1160):
            if number % 5 in (1, 3):
                workspace.correct(str(number), label=["negative", "neutral"][number % 2])
    run("moodvane export corrections --out corrections.jsonl")
    run("moodvane train corrections.jsonl --from en --out my-model --epochs 1")
    run("moodvane train labelled.csv --from en --out my-model --epochs 1")
    assert "negative" in run("moodvane evaluate labelled.csv --model my-model")
    assert load("my-model").score(["I love my Acme"])[0].label == "positive"


def test_the_other_methods(run, folder):
    from transformers import BertConfig, BertModel, BertTokenizer

    from moodvane.models.embeddings.vectors import read_vectors

    run("moodvane embed archive.jsonl.xz --out vectors.txt")
    assert read_vectors(folder / "vectors.txt").get("battery").shape == (100,)
    start = "--arch text-cnn --embeddings vectors.txt"
    run(f"moodvane train labelled.csv {start} --out my-model --epochs 1")
    run("moodvane replay posts.jsonl --model my-model")

    # A small made-up transformer, in a folder that has the real one's name.
    name, pieces = "FacebookAI/roberta-base", ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "acme"]
    BertTokenizer({piece: n for n, piece in enumerate(pieces)}).save_pretrained(name)
    sizes = {"hidden_size": 128, "num_hidden_layers": 1, "num_attention_heads": 1}
    BertModel(BertConfig(vocab_size=len(pieces), **sizes)).save_pretrained(name)
    run(
        "moodvane embed tweets.jsonl.xz headlines.jsonl --method transformer "
        f"--transformer {name} --width 128 --min-count 2 --out roberta.bin"
    )
    both = "--embeddings roberta.bin --embeddings en"
    run(f"moodvane train headlines.jsonl --arch dlma-cnn {both} --out finance --epochs 1")


@pytest.mark.parametrize("rest", ["en --out models/en", "zh --out models/zh --variations 1200000"])
def test_distilling_gets_as_far_as_its_data(folder, capsys, rest):
    """The whole recipe takes hours. tests/models/test_recipe.py runs it on a small plan."""
    assert main(["distil", "--data", "DATA", *rest.split()]) == 1
    assert "DATA" in capsys.readouterr().err
