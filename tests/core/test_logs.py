import json
import logging
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moodvane.core.logs import JsonLines, TextLines, hide, redact


def record(message, **extra):
    return logging.makeLogRecord({"msg": message, "levelname": "INFO", "name": "x", **extra})


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("redis://:p@ss/1@host:6379", "redis://:***@host:6379"),
        ("rediss://me:pw@host", "rediss://me:***@host"),
        ("https://a.example/x?access_token=abc&n=1", "https://a.example/x?access_token=***&n=1"),
        ("https://a.example/x?n=1&key=abc", "https://a.example/x?n=1&key=***"),
        ("http://127.0.0.1:8501/topic?topic=tea", "http://127.0.0.1:8501/topic?topic=tea"),
    ],
)
def test_secrets_in_urls(text, shown):
    assert redact(text) == shown


def test_secrets_from_the_environment_even_in_a_traceback(monkeypatch):
    monkeypatch.setenv("SOME_BEARER_TOKEN", "made/up+token")
    hide("made-up-address")
    try:
        raise ValueError("made%2Fup%2Btoken")
    except ValueError:
        entry = record("made/up+token", where=["made-up-address"], exc_info=sys.exc_info())
    for formatter in JsonLines(), TextLines():
        assert "made" not in formatter.format(entry)


@given(st.text(), st.text())
def test_any_text_stays_on_one_printable_line(message, value):
    entry = record(message, value=value, count=3)
    assert TextLines().format(entry).isprintable()
    line = JsonLines().format(entry)
    assert len(line.splitlines()) == 1
    assert json.loads(line)["count"] == 3
