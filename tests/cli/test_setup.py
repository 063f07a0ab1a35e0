"""`init`, `doctor`, and what `ingest` refuses before it reaches for Kafka."""

import json
import re
from pathlib import Path

import pytest

from moodvane.cli.main import main
from moodvane.core.config import Config, load_config

SETTINGS = Path("moodvane.toml")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def failures(capsys):
    capsys.readouterr()
    status = main(["doctor", "--json"])
    checks = json.loads(capsys.readouterr().out)["checks"]
    failed = {check["name"]: check["detail"] for check in checks if not check["ok"]}
    assert status == bool(failed)
    return failed


def test_a_new_configuration_is_the_defaults_and_healthy(capsys):
    assert main(["init"]) == 0
    assert load_config() == Config()
    assert failures(capsys) == {}
    assert list(Path().iterdir()) == [SETTINGS]


def test_every_commented_setting_is_a_real_one():
    main(["init"])
    text = re.sub(r"^#(?=\S)", "", SETTINGS.read_text(encoding="utf-8"), flags=re.M)
    SETTINGS.write_text(text, encoding="utf-8")
    config = load_config()
    assert config.topics and config.sources.x and config.alerts.channels and config.kafka.tls


def test_init_overwrites_nothing(capsys):
    SETTINGS.write_text("# mine")
    assert main(["init"]) == 1
    assert SETTINGS.read_text() == "# mine"
    assert "exists already" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("settings", "name", "advice"),
    [
        ("[store]\nmax_post = 5", "settings", "max_post"),
        ('[[topics]]\nname = "a"\nquery = "(tea"', "settings", "^"),
        ('[kafka]\nusername = "a"\nmechanism = "PLAIN"', "settings", "tls = true"),
        ('[kafka]\nservers = "kafka://a b"', "kafka", "HOST:PORT"),
        ('[kafka]\nservers = "127.0.0.1:99999"', "kafka", "HOST:PORT"),
        ('[kafka]\ntls = true\nca_file = "none.pem"', "kafka", "PEM"),
        ('[models]\nen = "nowhere"', "models", "nowhere"),
        ('[sources.x]\ntoken_env = "UNSET_ONE"', "source x", "UNSET_ONE"),
        ('[[alerts.channels]]\nname="a"\nkind="webhook"\nurl_env="UNSET"', "channel a", "UNSET"),
        ('[dashboard]\nhost = "0.0.0.0"', "dashboard", "MOODVANE_DASHBOARD_PASSWORD"),
    ],
)
def test_doctor_says_how_to_mend_each_fault(capsys, monkeypatch, settings, name, advice):
    monkeypatch.delenv("MOODVANE_DASHBOARD_PASSWORD", raising=False)
    SETTINGS.write_text(settings)
    failed = failures(capsys)
    assert list(failed) == [name]
    assert advice in failed[name]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [([], "nothing to publish"), (["a.csv", "--demo"], "not both"), (["a", "--rate=0"], "--rate")],
)
def test_ingest_refuses_what_makes_no_sense(capsys, arguments, advice):
    assert main(["ingest", *arguments]) == 1
    assert advice in capsys.readouterr().err
