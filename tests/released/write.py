"""Writes this folder's data with release 0.1.0 (commit dfbcfbf), whose module names it uses.

    RELEASE/.venv/bin/python tests/released/write.py

The posts are made up. `expected/` holds what that release said of them.
"""

import json
import random
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec

from moodvane.cli.options import open_store
from moodvane.core.config import Config
from moodvane.core.post import id_key
from moodvane.core.settings.store import StoreSettings
from moodvane.core.settings.topics import Topic
from moodvane.store.incidents import Incidents
from moodvane.store.notes import Notes

HERE = Path(__file__).resolve().parent
MOODVANE = str(Path(sys.executable).with_name("moodvane"))
START = datetime(2026, 3, 2, tzinfo=UTC)
TEXTS = {
    "positive": ["I love my {}, it is wonderful", "So happy with {} #launch", "{} 的服务太好了"],
    "neutral": ["The {} shop opens at ten", "{} 发布会周三举行"],
    "negative": ["I hate {}, the battery exploded", "Awful {} battery #recall", "{} 太差了[怒]"],
}
SETTINGS = """\
[[topics]]
name = "Acme"
query = "acme"
replies = true
alert_words = ["exploded"]

[[topics]]
name = "电池"
query = "battery OR 太差"

[[sources.files]]
path = "posts.jsonl"
"""


def posts():
    """Four hours, in the last half hour of which Acme's batteries explode."""
    rng, made = random.Random(0), []
    for minute in sorted([*range(240), *[*range(210, 240)] * 5]):
        label = "negative" if minute >= 210 else rng.choice(["positive", "neutral"])
        text = rng.choice(TEXTS[label]).format(rng.choice(["Acme", "Acme", "Bolt"]))
        author = rng.randrange(150)
        post = {
            "id": str(1000 + len(made)),
            "text": f"{text} {''.join(rng.choices('bcdfgk', k=5))}",
            "created_at": (START + timedelta(minutes=minute, seconds=len(made) % 5)).isoformat(),
            "author": f"u{author}",
            "author_name": f"User {author}",
            "platform": "x",
            "likes": rng.randrange(4),
        }
        if len(made) % 5 == 4:
            parent = made[-rng.randint(1, 4)]
            post |= {"kind": "reply", "parent_id": parent["id"], "conversation_id": parent["id"]}
            if len(made) % 10 == 9:
                original = {name: parent[name] for name in ("text", "id", "author")}
                post |= {"kind": "repost", "text": "", "original": original}
        elif len(made) % 35 == 0:
            post["platform"] = "weibo"
        made.append(post)
    return [
        *made,
        made[7],
        made[11] | {"action": "edit", "text": "On second thought I hate Acme"},
        made[12] | {"action": "delete", "text": ""},
        {"id": "9", "text": "no such day", "created_at": "never"},
    ]


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")


def write_data(folder):
    def moodvane(*words):
        return subprocess.check_output([MOODVANE, *words], cwd=folder)

    write_lines(HERE / "posts.jsonl", rows := posts())
    shutil.copy(HERE / "posts.jsonl", folder)
    (HERE / "moodvane.toml").write_text(SETTINGS, "utf-8")
    shutil.copy(HERE / "moodvane.toml", folder)
    config = Config(store=StoreSettings(data_dir=str(folder / ".moodvane")))
    run = [MOODVANE, "run", "--no-dashboard"]
    with open_store(config, "live") as store, subprocess.Popen(run, cwd=folder) as running:
        while store.status().counts.read < len(rows) or not Incidents(store).count():
            time.sleep(0.2)
        running.terminate()
    moodvane("replay", "posts.jsonl", "--workspace", "replay", "--batch-size", "100")
    for name in ("live", "replay"):
        with open_store(config, name) as store:
            store.topics.save(Topic("Bolt", "bolt", sensitivity="high"))
            store.edits.correct(id_key("x", "1001"), "negative")
            store.edits.correct(id_key("x", "1303"), "neutral")
            Notes(store).add("Acme", START.timestamp() + 12_600, "Press office told 已通知")
            incidents = Incidents(store)
            incidents.acknowledge(incidents.between()[0].id)
            incidents.mute("Bolt", datetime(2100, 1, 1, tzinfo=UTC).timestamp())
            said = {"status": store.status(), "incidents": incidents.between()}
        expected = HERE / "expected" / name
        expected.mkdir(parents=True, exist_ok=True)
        (expected / "state.json").write_bytes(msgspec.json.encode(said))
        for kind, *more in (["posts"], ["corrections"], ["series", "--step", "hour"]):
            period = ["--from", "2026-03-02", "--to", "2026-03-02T04:00"] if more else []
            exported = moodvane("export", kind, *more, *period, "--workspace", name)
            (expected / f"{kind}.jsonl").write_bytes(exported)
    pack(folder / ".moodvane", "data")


def write_model(folder):
    rng = random.Random(0)
    rows = [
        {"id": str(n), "author": f"u{n % 20}", "label": label, "text": text.format(brand)}
        for n in range(300)
        for label, brand in [(rng.choice(list(TEXTS)), rng.choice(["Acme", "Bolt", "Zorp"]))]
        for text in [rng.choice([one for one in TEXTS[label] if one.isascii()])]
    ]
    write_lines(folder / "labelled.jsonl", rows)
    train = [MOODVANE, "train", "labelled.jsonl", "--held-out", "0", "--out", "model"]
    subprocess.run(train, cwd=folder, check=True)
    score = [MOODVANE, "score", "--json", "--model", "model"]
    stream = "".join(json.dumps(row) + "\n" for row in rows[:40]).encode()
    scored = subprocess.check_output(score, cwd=folder, input=stream)
    (HERE / "expected" / "model.jsonl").write_bytes(scored)
    pack(folder / "model", "model")


def pack(folder, name):
    def nameless(entry):
        return entry.replace(uid=0, gid=0, uname="", gname="", deep=False)

    # These name the paths of the machine that wrote them, and hold no data.
    for log in [*folder.glob("redis/server.l*")]:
        log.unlink()
    with tarfile.open(HERE / f"{name}.tar.xz", "w:xz") as archive:
        archive.add(folder, name, filter=nameless)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write_data(Path(scratch))
        write_model(Path(scratch))
