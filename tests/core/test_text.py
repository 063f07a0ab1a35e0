import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moodvane.core.text import fold, hashtags, hops, printable


def test_case_width_and_script_fold_away():
    assert fold("ＧＲＥＡＴ Straße don’t 這家店") == "great strasse don't 这家店"


@given(st.text(st.characters(max_codepoint=0x24F)))
def test_composed_and_decomposed_letters_fold_alike(text):
    letters = "".join(filter(str.isalpha, text))
    assert fold(unicodedata.normalize("NFD", letters)) == fold(letters)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#One #two #one", ["one", "two"]),
        ("#one#two x", ["one", "two"]),
        ("#新品發布#真好 #iPhone 发布# x", ["新品发布", "iphone 发布"]),
        ("#iPhone 15# 不错", ["iphone 15"]),
        ("we #love it. so much# ok", ["love"]),
        ("#1 in C# &#39; http://a.example/#top", []),
    ],
)
def test_hashtags(text, expected):
    assert hashtags(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("好//@甲:差//@乙 ：行", ["好", "差", "行"]),
        ("//@甲:差", ["", "差"]),
        ("RT @a: hello", ["", " hello"]),
        ("see http://a.example/b", ["see http://a.example/b"]),
    ],
)
def test_a_chain_is_cut_into_its_posts(text, expected):
    assert hops(text) == expected


def test_escape_sequences_are_not_printed():
    assert printable("a\x1b[2J\nb😡") == "a [2J b😡"
