import socket
import subprocess
import sys
from pathlib import Path

import pytest
from made_up import post
from redis_server import fill
from starlette.testclient import TestClient

from moodvane.analysis.questions import QUESTIONS
from moodvane.api.http.app import http_api
from moodvane.api.http.operations import MAX_BODY_BYTES
from moodvane.api.service import MAX_TEXTS
from moodvane.core.config import Config
from moodvane.core.settings.topics import Topic
from moodvane.store.store import connect


def pages(http, path, **parameters):
    answer = http.get(path, params=parameters)
    yield answer.raise_for_status().json()
    while "next" in answer.links:
        answer = http.get(answer.links["next"]["url"])
        yield answer.raise_for_status().json()


@pytest.mark.parametrize(
    ("path", "limit"), [("posts", 300), ("series", 100), ("authors", 900), ("summary", 1)]
)
def test_pages_add_up_to_the_whole_table(http, path, limit):
    found = list(pages(http, path, limit=limit))
    assert len(found) > 2
    assert {len(rows) for rows in found[:-1]} == {limit}
    assert [row for rows in found for row in rows] == next(pages(http, path, limit=50_000))


@pytest.mark.parametrize("limit", [1, 2, 3, 7])
def test_posts_of_one_moment_are_paged_once_each(http, store, limit):
    fill(store, [post(n, n // 5 * 1.000001) for n in range(17)], batch_size=4)
    found = pages(http, "posts", workspace=store.name, limit=limit)
    assert [row["id"] for rows in found for row in rows] == list(map(str, range(17)))


@pytest.mark.parametrize(
    ("address", "parameter", "status"),
    [
        ("series?topic=Acne", "topic", 400),
        ("series?topic=Acme&topic=Bolt", "topic", 400),
        ("series?step=year", "step", 400),
        ("series?step=minute&start=1990-01-01", "step", 400),
        ("series?label=negative", "label", 400),
        ("series?from=2026-03-02", "from", 400),
        ("summary?compare=Acme&compare=Acne", "compare", 400),
        ("posts?start=soon", "start", 400),
        ("posts?start=2026-03-05&end=2026-03-01", "end", 400),
        ("posts?last=1h&end=2026-03-03", "last", 400),
        ("posts?timezone=Mars/Base", "timezone", 400),
        ("posts?platform=wiebo", "platform", 400),
        ("posts?query=(acme", "query", 400),
        ("posts?limit=0", "limit", 400),
        ("posts?limit=50001", "limit", 400),
        ("search?limit=1001", "limit", 400),
        ("posts?cursor=0_nan_0", "cursor", 400),
        ("posts?workspace=absent", "workspace", 404),
        ("post", "id", 400),
        ("post?id=absent", "id", 404),
        ("incident?id=absent", "id", 404),
        ("score", "texts", 400),
    ],
)
def test_a_bad_parameter_is_named(http, address, parameter, status):
    answer = http.get(address)
    assert (answer.status_code, answer.json()["parameter"]) == (status, parameter)
    assert f"`{parameter}`" in answer.json()["detail"]


@pytest.mark.parametrize(
    ("path", "body", "parameter"),
    [
        ("topics", {"name": "a", "query": "(a"}, "query"),
        ("topics", {"name": "*", "query": "a"}, "name"),
        ("topics", {"name": "a"}, "query"),
        ("topics", {"name": "a", "query": "a", "sensitivity": "keen"}, "sensitivity"),
        ("topics", {"name": "a", "query": "a", "alert_negative_share": 40}, "alert_negative_share"),
        ("corrections", {"id": "root", "label": "angry"}, "label"),
        ("corrections", {"id": "absent", "label": "neutral"}, "id"),
        ("acknowledgements", {"id": "absent"}, "id"),
        ("mutes", {"topic": "Acne"}, "topic"),
        ("mutes", {"topic": "Acme", "minutes": -1}, "minutes"),
        ("notes", {"topic": "Acme", "text": " "}, "text"),
        ("score", {"texts": ["a"] * (MAX_TEXTS + 1)}, "texts"),
        ("score", {"texts": [{"text": "a"}]}, "texts"),
    ],
)
def test_a_bad_field_is_named(http, path, body, parameter):
    answer = http.post(path, json=body)
    assert answer.is_client_error
    assert answer.json()["parameter"] == parameter


def test_only_a_json_object_of_a_stated_size_is_read(http):
    def status(content, kind="application/json"):
        return http.post("score", content=content, headers={"content-type": kind}).status_code

    assert status(b'{"texts": []}') == 200
    assert status(b'{"texts": []}', "text/plain") == 415
    assert {status(b"[]"), status(b"\xff"), status(b'{"texts":' + b"[" * 100_000)} == {400}
    assert status(b" " * (MAX_BODY_BYTES + 1)) == 413


def test_texts_are_scored_in_order(http):
    rows = http.post("score", json={"texts": ["I love it", None, "太差了"]}).json()
    assert [row["label"] for row in rows] == ["positive", None, "negative"]
    assert http.get("score", params={"texts": "I love it"}).json() == rows[:1]


def test_changes_show_in_what_is_read(http, load_morning):
    http.params = {"workspace": load_morning("changed").name}

    def get(path, **parameters):
        return http.get(path, params=parameters).raise_for_status().json()

    def send(path, **body):
        assert http.post(path, json=body).status_code == 204

    def remove(path, **parameters):
        assert http.delete(path, params=parameters).status_code == 204

    send("topics", name="电池/fire", query="fire", alert_words=["burn"])
    send("topics", name="电池/fire", query="battery")
    assert get("topics")[-1]["alert_words"] == ["burn"]
    assert get("summary", topic="电池/fire")[0]["posts"] == 660
    remove("topics", name="电池/fire")
    assert len(get("topics")) == 3

    send("corrections", id="root", label="positive")
    assert [(row["id"], row["label"]) for row in get("corrections")] == [("root", "positive")]
    assert get("post", id="root")["model_label"] == "negative"

    (incident,) = get("incidents", state="open")
    send("acknowledgements", id=incident["id"])
    assert get("incidents", state="open") == [incident | {"acknowledged": True}]

    send("mutes", topic="Acme", minutes=5)
    assert [row["name"] for row in get("topics") if row["muted_until"]] == ["Acme"]
    remove("mutes", topic="Acme")
    assert not any(row["muted_until"] for row in get("topics"))

    send("notes", topic="Acme", text="Press office told", time="2026-03-02T09:30")
    (note,) = get("report", topic="Acme")["notes"]
    remove("notes", id=note["id"])
    assert get("notes") == []


def test_a_workspace_with_no_posts_yet_has_answers(store):
    client = TestClient(http_api(Config(), store.redis, store.name))
    for name in QUESTIONS.keys() - {"post", "incident"}:
        assert client.get(f"/api/v1/{name}").status_code == 200, name
    assert {row["posts"] for row in client.get("/api/v1/series").json()} == {None}


def test_without_redis_the_answer_is_503():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        closed = f"redis://127.0.0.1:{taken.getsockname()[1]}"
    answer = TestClient(http_api(Config(), connect(closed), "")).get("/api/v1/summary")
    assert answer.status_code == 503
    assert "can't reach Redis" in answer.json()["detail"]


def test_a_fuzzer_gets_no_5xx_and_only_what_is_described(api_url, fire, tmp_path):
    """It changes the workspace, so it comes last."""
    checks = "not_a_server_error,status_code_conformance,content_type_conformance"
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{api_url}openapi.json"]
    command += ["--checks", f"{checks},response_schema_conformance", "--max-examples", "15"]
    command += ["--phases", "coverage,fuzzing", "--generation-deterministic"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-6000:]


def test_labels_are_drawn_checked_and_corrected_toward_a_topic(http, store):
    fill(store, [post(n, n) for n in range(30)], [Topic("Acme", "acme")])
    where = {"workspace": store.name, "topic": "Acme"}

    def checked():
        return http.get("summary", params=where).json()[0]["checked"]

    drawn = http.post("draws", json=where | {"count": 2}).raise_for_status().json()
    for one in drawn:
        http.post("checks", json=where | {"key": one["key"], "label": "neutral"}).raise_for_status()
    assert checked() == 2
    http.delete("checks", params=where).raise_for_status()
    assert checked() == 1
    http.post("corrections", json=where | {"key": drawn[1]["key"], "label": "negative"})
    rows = http.get("corrections", params={"workspace": store.name}).json()
    assert {(row["target"], row["label"], row["checked"]) for row in rows} == {
        ("Acme", "neutral", True),
        ("Acme", "negative", False),
    }
