"""One question gets one answer: in Python, over HTTP, from MCP, from a command and on a page."""

import json
from urllib.parse import urlencode

import pandas as pd
from playwright.sync_api import expect

from moodvane.cli.main import main
from moodvane.dashboard.wording import signed

# The last two hours of the morning, in Beijing's time.
ASKED = {
    "topic": "Acme",
    "start": "2026-03-02T16:00",
    "end": "2026-03-02T18:00",
    "timezone": "Asia/Shanghai",
}
TABLES = {
    "summary": ASKED,
    "series": ASKED | {"step": "hour"},
    "posts": ASKED | {"query": "fire OR burned"},
    "authors": ASKED | {"label": "negative"},
    "incidents": ASKED,
}
FLAGS = {"start": "from", "end": "to"}


def same(frame, rows):
    """Whether a DataFrame holds these JSON rows. A row may leave out its empty fields."""

    def equal(cell, value):
        if value is None:
            return pd.isna(cell)
        return cell == (pd.Timestamp(value) if isinstance(cell, pd.Timestamp) else value)

    pairs = zip(frame.to_dict("records"), rows, strict=True)
    return all(equal(cells[name], value) for cells, row in pairs for name, value in row.items())


def test_every_interface_gives_the_same_figures(
    fire, workspace, http, assistant, page, capsys, tmp_path
):
    def command(*words, **asked):
        flags = [f"--{FLAGS.get(name, name)}={value}" for name, value in asked.items()]
        assert main([*words, *flags, "--redis", fire.url, "--workspace", fire.name]) == 0
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    async def talk(client):
        questions = {name: asked | {"limit": 1000} for name, asked in TABLES.items()}
        return {
            name: (await client.call_tool(name, asked)).structured_content
            for name, asked in (questions | {"report": ASKED}).items()
        }

    told, tables = assistant(talk), {}
    for name, asked in TABLES.items():
        rows = tables[name] = http.get(name, params=asked).json()
        assert rows == told[name]["rows"] == command("export", name, **asked)
        assert same(getattr(workspace, name)(**asked), rows)
    assert command("incidents", "--json", **ASKED) == [tables["incidents"]]
    (brief,) = command("report", "--json", f"--out={tmp_path / 'brief.html'}", **ASKED)
    del brief["file"]
    assert brief == told["report"] == http.get("report", params=ASKED).json()
    assert brief == json.loads(json.dumps(workspace.report(**ASKED)))

    (summary,) = tables["summary"]
    assert brief["summary"] == summary
    assert summary["posts"] == sum(row["posts"] for row in tables["series"]) == 901
    assert (len(tables["posts"]), len(tables["incidents"])) == (301, 1)

    view = {FLAGS.get(name, name): value for name, value in ASKED.items()} | {
        "workspace": fire.name
    }
    page.goto(f"/topic?{urlencode(view)}")  # the browser is in Beijing's zone
    figures = {"posts": "901", "net": signed(summary["net"])}
    for name, figure in figures.items():
        expect(page.locator(f"[data-figure={name}] .figure")).to_have_text(figure)
    expect(page.locator(".post .copies").first).to_have_text(
        f"{brief['copies'][0]['posts']} copies"
    )
    page.goto(f"/search?{urlencode(view | {'query': 'fire OR burned'})}")
    expect(page.locator("[data-figure=found]")).to_have_text("301 posts")
