"""The README's commands, as they are written. test_install.py covers its `pip` line."""

import json
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

from cluster.processes import get, wait_for

ROOT = Path(__file__).parents[2]
README = (ROOT / "README.md").read_text(encoding="utf-8")


def blocks(language):
    found = re.findall(rf"^```{language}\n(.*?)^```", README, re.M | re.S)
    assert found
    return found


def arguments_of(program):
    lines = [shlex.split(line, comments=True) for line in "".join(blocks("sh")).splitlines()]
    found = [words[1:] for words in lines if words[:1] == [program]]
    assert found
    return found


def test_its_moodvane_commands(commands):
    posts = [
        {"id": str(number), "text": text, "created_at": f"2024-05-01T10:0{number}:00Z"}
        for number, text in enumerate(["Still waiting for my refund", "退款太慢了", "Lovely tea"])
    ]
    (commands.folder / "posts.jsonl").write_text("".join(json.dumps(p) + "\n" for p in posts))
    commands.environment["BROWSER"] = "true"  # a program that opens nothing
    for arguments in arguments_of("moodvane"):
        if "--dashboard" in arguments:
            serve_then_stop(commands.start(*arguments))
        else:
            assert commands.run(*arguments).stdout
        if "--out" in arguments:
            written = commands.folder / arguments[arguments.index("--out") + 1]
            assert all(post["text"] in written.read_text(encoding="utf-8") for post in posts)


def serve_then_stop(process):
    wait_for(lambda: "until Ctrl-C" in process.log.read_text(), process)
    port = re.search(r"http://127\.0\.0\.1:(\d+)", process.log.read_text())[1]
    assert get(port, "/_stcore/health")[0] == 200
    process.send_signal(signal.SIGINT)
    assert process.wait(120) in (0, 130)
    assert "Traceback" not in process.log.read_text()


def test_its_python(tmp_path):
    for code in blocks("python"):
        assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path)


def test_its_make_targets_exist():
    for arguments in arguments_of("make"):
        subprocess.run(["make", "--dry-run", *arguments], cwd=ROOT, check=True)
