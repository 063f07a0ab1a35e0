"""Takes erased posts out of the rejected rows, in Redis and in the data folder's files."""

import json
import os
from collections.abc import Callable
from pathlib import Path

import msgspec
from ahocorasick_rs import AhoCorasick

from .carried_words import TELLING, Eraser
from .store import Store


def erase_rejected(store: Store, eraser: Eraser) -> None:
    """Empties each rejected row that names an erased post or author, or has a post's words."""
    concerns, data_dir = _concerns(eraser), Path(store.settings.data_dir).expanduser()
    store.health.forget_rejects(concerns)
    own = data_dir / "workspaces" / store.name / "rejected.jsonl"
    for path in [own, *data_dir.glob("ingest-*.rejected.jsonl")]:
        if path.exists():
            _blank_rows(path, concerns)


def _concerns(eraser: Eraser) -> Callable[[str], bool]:
    names = {post.id for post in eraser.posts} | {name for _, name in eraser.authors}
    texts = {post.words for post in eraser.posts if post.words and len(post.words) >= TELLING}
    # A row that is JSON may have them escaped.
    spelt = [(text, text in names) for text in (names | texts) - {""}]
    spelt += [(json.dumps(text)[1:-1], is_name) for text, is_name in spelt]
    find = AhoCorasick([text.lower() for text, _ in spelt]).find_matches_as_indexes

    def concerns(raw: str) -> bool:
        raw = f" {raw.lower()} "
        return any(
            not spelt[number][1] or not (raw[start - 1].isalnum() or raw[end].isalnum())
            for number, start, end in find(raw, True)
        )

    return concerns


def _blank_rows(path: Path, concerns: Callable[[str], bool]) -> None:
    """Writes over rows in place, which needs no free space and disturbs no one who is appending."""
    with path.open("rb") as lines, path.open("r+b") as file:
        start = 0
        for line in lines:
            try:
                row = msgspec.json.decode(line)
            except ValueError:  # cut short by a kill
                row = {"raw": line.decode(errors="replace")}
            if concerns(row["raw"]):
                file.seek(start)
                size = len(line.rstrip(b"\n"))
                file.write(msgspec.json.encode(row | {"raw": ""}).ljust(size)[:size])
            start += len(line)
        file.flush()
        os.fsync(file.fileno())
