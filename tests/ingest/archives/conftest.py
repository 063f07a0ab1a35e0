import csv
import io
import json
from types import SimpleNamespace

import openpyxl
import pytest

from moodvane.ingest.archives import Archives
from moodvane.ingest.options import ReadOptions


def content_of(name, content):
    """Bytes from bytes, text, or rows or records to be saved as the name's suffix says."""
    if isinstance(content, bytes | str):
        return content.encode() if isinstance(content, str) else content
    if name.endswith(".xlsx"):
        workbook, file = openpyxl.Workbook(), io.BytesIO()
        for row in content:
            workbook.active.append(row)
        workbook.save(file)
        return file.getvalue()
    if name.endswith(".csv"):
        csv.writer(text := io.StringIO()).writerows(content)
        return text.getvalue().encode()
    if name.endswith(".json"):
        return json.dumps(content, indent=2, ensure_ascii=False).encode()
    return "".join(json.dumps(record) + "\n" for record in content).encode()


@pytest.fixture(scope="session")
def save(tmp_path_factory):
    def save(name, content):
        path = tmp_path_factory.mktemp("posts") / name
        path.write_bytes(content_of(name, content))
        return path

    return save


@pytest.fixture(scope="session")
def read_paths():
    def read_paths(*paths, **options):
        archives = Archives(paths, ReadOptions(**options))
        batches = list(archives.batches())
        posts = [post for batch in batches for post in batch.posts]
        return SimpleNamespace(
            posts=posts,
            texts=[post.text for post in posts],
            times=[post.created_at and f"{post.created_at:%Y-%m-%d %H:%M:%S}" for post in posts],
            rejected=[row for batch in batches for row in batch.rejected],
            ignored=sum(batch.ignored for batch in batches),
            findings=archives.findings,
            notes=" ".join(archives.notes()),
        )

    return read_paths


@pytest.fixture(scope="session")
def read(save, read_paths):
    return lambda name, content, **options: read_paths(save(name, content), **options)
