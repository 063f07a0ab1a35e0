"""The flags that several commands share, in groups. options.py reads them."""

from argparse import ArgumentParser
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Flag = tuple[str, dict[str, Any]]


def _flag(name: str, metavar: str | None, help: str, **more: Any) -> Flag:
    return name, {"metavar": metavar, "help": help, **more}


def _switch(name: str, help: str) -> Flag:
    return name, {"action": "store_true", "help": help}


_CONFIG = _flag("--config", "FILE", "default: moodvane.toml, if there is one", type=Path)
_TOPIC = "a topic, in place of those in moodvane.toml; may be repeated"
_DEMO = "until a source is set, use the demo stream, in a topic and workspace of its own"
_FIELD = "the column of a field: text, time, author, id, parent_id, label and others"
_LOGS = "auto: text on a terminal, else JSON"

GROUPS = {
    "files": [_flag("files", "FILE", "files, folders, globs, or -", nargs="+")],
    "json": [_switch("--json", "print JSON")],
    "config": [_CONFIG],
    "store": [
        _CONFIG,
        _flag("--data-dir", "DIR", "where the embedded server keeps its data (.moodvane)"),
        _flag("--redis", "URL", "use this, not the embedded server (default: $MOODVANE_REDIS_URL)"),
        _flag("--workspace", "NAME", "which live stream or replay"),
    ],
    "model": [_flag("--model", "DIR", "a model folder, for its language")],
    "topic": [
        _flag("--topic", "NAME=QUERY", _TOPIC, dest="topic_options", action="append"),
        _switch("--replies", "each --topic also takes in the replies to its posts"),
    ],
    "kafka": [_flag("--kafka", "HOST:PORT", "the broker (default 127.0.0.1:9092)")],
    "role": [_switch("--demo-if-no-sources", _DEMO)],
    "headless": [_switch("--no-dashboard", "don't serve the dashboard")],
    "dashboard": [
        _flag("--host", "HOST", "the dashboard's address (default: 127.0.0.1)"),
        _flag("--port", "PORT", "its port (default: 8501, or the next free one)", type=int),
        _switch("--no-browser", "don't open it in a browser"),
    ],
    "monitoring": [
        _flag("--metrics-port", "PORT", "serve /metrics and /health on this port", type=int),
        _flag("--log-format", None, _LOGS, choices=("auto", "text", "json")),
    ],
    "reading": [
        _flag("--map", "FIELD=COLUMN", _FIELD, action="append", default=[]),
        _flag("--timezone", "ZONE", "the zone of times that name none"),
        _flag("--encoding", "NAME", "such as gbk or utf-8"),
        _flag("--date-order", None, "how to read 01/02/24", choices=("dmy", "mdy", "ymd")),
        _flag("--crawled-at", "TIME", "when posts were collected, for times with no year or day"),
        _flag("--platform", "NAME", "such as weibo or x, if the file doesn't say"),
        _flag("--sheet", "NAME", "the one sheet of a workbook to read"),
    ],
}


def add_shared_flags(parser: ArgumentParser, groups: Iterable[str]) -> None:
    reading = parser.add_argument_group("reading files (each is worked out if left out)")
    for group in groups:
        for name, settings in GROUPS[group]:
            (reading if group == "reading" else parser).add_argument(name, **settings)
