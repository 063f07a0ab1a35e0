"""The code on the Python, HTTP and MCP pages, run as it is written."""

import asyncio
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import msgspec
import pandas as pd
import pytest
from cluster.processes import Commands
from mcp import Client, StdioServerParameters
from morning import morning

from moodvane.analysis.questions import QUESTIONS

DOCS = Path(__file__).parents[2] / "docs"
SERVER = "http://127.0.0.1:8501/api/v1/"


def blocks(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", (DOCS / page).read_text("utf-8"), re.M | re.S)
    assert found
    return found


@pytest.fixture(scope="module")
def notebook(tmp_path_factory):
    """A folder in which the Python page has been followed."""
    commands = Commands(tmp_path_factory.mktemp("notebook"))
    posts = pd.DataFrame(msgspec.to_builtins(morning()))
    posts.to_csv(commands.folder / "posts.csv", index=False)
    code, environment = "".join(blocks("python.md", "python")), {"MPLBACKEND": "agg"}
    subprocess.run(
        [sys.executable, "-c", code],
        cwd=commands.folder,
        env=commands.environment | environment,
        check=True,
    )
    return commands


def test_a_dataframe_becomes_a_chart_in_ten_lines(notebook):
    assert len(blocks("python.md", "python")[0].splitlines()) <= 10
    for chart in ("sentiment.png", "acme.png"):
        assert (notebook.folder / chart).read_bytes().startswith(b"\x89PNG")


def test_the_commands_show_what_python_did(notebook):
    lines = blocks("python.md", "sh")[0].splitlines()
    workspaces, incidents, summary, report = (
        notebook.run(*shlex.split(line)[1:]).stdout for line in lines
    )
    assert re.search(r"replay +2,358 .* posts\.csv", workspaces)
    assert re.search(r"2026-03-02T09:0\d\+00:00 .* yes +Acme", incidents)
    assert {json.loads(row)["topic"] for row in summary.splitlines()} == {"*", "Acme", "Batteries"}
    assert json.loads(report)["summary"]["posts"] == 1741


def test_every_question_is_listed():
    listed = re.findall(r"^\| `(\w+)` \| (table|record) ", (DOCS / "python.md").read_text(), re.M)
    assert dict(listed) == {n: "table" if q.is_table else "record" for n, q in QUESTIONS.items()}


def test_the_assistants_settings_start_the_server(notebook):
    server = json.loads(blocks("mcp.md", "json")[0])["mcpServers"]["moodvane"]
    program = str(Path(sys.executable).with_name(server["command"]))
    words = [word.replace("/path/to", str(notebook.folder)) for word in server["args"]]

    async def talk():
        async with Client(StdioServerParameters(command=program, args=words)) as client:
            return await client.call_tool("summary", {"topic": "Acme"})

    assert asyncio.run(talk()).structured_content["rows"][0]["posts"] == 1741


def test_the_grafana_query_gives_its_columns(http):
    panel = json.loads(blocks("http.md", "json")[0])
    # What Grafana puts in their place: milliseconds, on no round minute.
    url = panel["url"].replace("${__from}", "1772409612345").replace("${__to}", "1772445598765")
    rows = http.request(panel["url_options"]["method"], url.removeprefix(SERVER)).json()
    frame = pd.DataFrame(
        {c["text"]: [row[c["selector"]] for row in rows] for c in panel["columns"]}
    )
    assert pd.to_datetime(frame.time).is_monotonic_increasing
    assert frame.posts.sum() == 1741
    assert frame.posts.isna().any()
    assert frame["net sentiment"].iloc[-1] < -50


def test_the_curl_lines(http, api_url, fire):
    for line in blocks("http.md", "sh")[0].replace(SERVER, api_url).splitlines():
        command = [*shlex.split(line), "--fail", "--silent", "--noproxy", "*"]
        assert json.loads(subprocess.check_output(command) or "true")
    assert "Refunds" in [topic.name for topic in fire.topics.all()]
