import pytest

from moodvane.core.config import Config, load_config
from moodvane.core.errors import MoodvaneError


def test_no_file_means_the_defaults(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load_config() == Config()


def test_a_file_saved_by_notepad_is_read(tmp_path):
    path = tmp_path / "moodvane.toml"
    path.write_bytes('[[topics]]\r\nname = "退款"\r\nquery = "退款"\r\n'.encode("utf-8-sig"))
    assert [topic.name for topic in load_config(path).topics] == ["退款"]


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (b'[[topics]]\nname = "a"\nquerry = "a"', "querry"),
        (b'[[topics]]\nname = "a"\nquery = "a"\nsensitivity = "max"', "sensitivity"),
        (b'[[topics]]\nname = "a"\nquery = "(a OR"', r"\^"),
        (b"[store", "moodvane.toml"),
        ('# 退款\n[models]\nen = ""'.encode("gbk"), "UTF-8"),
    ],
)
def test_a_mistake_is_named(tmp_path, content, named):
    (path := tmp_path / "moodvane.toml").write_bytes(content)
    with pytest.raises(MoodvaneError, match=named):
        load_config(path)
