"""Moodvane as users get it: from a wheel or a git URL, into an environment with no torch."""

import json
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from cluster.processes import Commands

ROOT = Path(__file__).parents[2]
PACKAGES = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["package-dir"]
UV = [sys.executable, "-m", "uv", "--quiet"]


def run(*command, cwd=None):
    subprocess.run(command, cwd=cwd, check=True)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The files that git would keep, as they are now, in a repository of their own."""
    folder = tmp_path_factory.mktemp("repository")
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for step in "init --quiet", "add --all", "commit --quiet --no-gpg-sign --message files":
        run(*git, *step.split(), cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    # By way of a source archive, so that one is shown to be whole too.
    run(*UV, "build", "--out-dir", folder, repository)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_module_script_and_model(repository, wheel):
    wanted = {
        f"{package.replace('.', '/')}/{path.relative_to(repository / folder)}"
        for package, folder in PACKAGES.items()
        for path in (repository / folder).rglob("*")
        if path.is_file()
    }
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert held == wanted
    assert {f"moodvane/models/pretrained/{code}/manifest.json" for code in ("en", "zh")} <= held
    assert "moodvane/py.typed" in held


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_install_replays_a_file_in_another_folder(route, repository, wheel, tmp_path):
    environment, elsewhere = tmp_path / "environment", tmp_path / "else where"
    source = wheel if route == "wheel" else f"git+{repository.as_uri()}"
    run(*UV, "venv", "--python", sys.executable, environment)
    run(*UV, "pip", "install", "--python", environment / "bin" / "python", source)
    for unwanted in ("torch", "scipy", "mcp"):
        assert not list(environment.glob(f"lib/*/site-packages/{unwanted}"))

    elsewhere.mkdir()
    (elsewhere / "posts.csv").write_text(
        "id,created_at,text\n"
        "1,2024-05-01T10:00:00Z,I love this tea\n"
        "2,2024-05-01T10:01:00Z,这家店的服务太差了\n",
        encoding="utf-8",
    )
    commands = Commands(elsewhere, environment / "bin" / "moodvane")
    commands.run("init")
    summary = json.loads(commands.run("replay", "posts.csv", "--json").stdout)
    assert summary["accepted"] == 2
    assert summary["labels"]["unscored"] == 0
    assert '".[mcp]"' in commands.run("mcp", status=1).stderr

    # From inside a checkout too, where a folder could hide the installed package.
    code = "import moodvane; assert len(moodvane.open(data_dir=sys.argv[1]).posts()) == 2"
    python = environment / "bin" / "python"
    run(python, "-c", f"import sys; {code}", elsewhere / ".moodvane", cwd=repository)
