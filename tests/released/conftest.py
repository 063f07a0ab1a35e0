"""What release 0.1.0 wrote, unpacked afresh for each test. write.py says what it holds."""

import tarfile
from pathlib import Path

import pytest


def unpack(name, folder):
    with tarfile.open(Path(__file__).with_name(f"{name}.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder / name


@pytest.fixture
def released_data(tmp_path):
    return unpack("data", tmp_path)


@pytest.fixture
def released_model(tmp_path):
    return unpack("model", tmp_path)
