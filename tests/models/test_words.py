import json
import lzma
import re

import jieba
import pytest

from moodvane.core.text import HAN, fold
from moodvane.models.language import language_of
from moodvane.models.tokenize import MAX_WORDS, plain, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("@Shop Don't!!! :-( https://a.example/b?c=1", "@ don't !!! :-( url"),
        ("Café 👍🏽❤️ <3 time:day", "café 👍 ❤ <3 time : day"),
        ("新Mac太差了[怒]http://t.cn/abc再见", "新 mac 太 差 了 [怒] url 再见"),
    ],
)
def test_words(text, expected):
    assert words(text) == expected.split()


def test_a_long_text_is_read_from_its_start():
    assert words("good " + "a " * 10_000) == ["good", *"a" * (MAX_WORDS - 1)]


def test_chinese_words_are_those_of_jieba_itself(data):
    chinese = re.compile(f"[{HAN}]+")
    with lzma.open(data / "labelled/zh/smp_usual_dev.jsonl.xz") as lines:
        texts = [json.loads(line)["text"] for line in lines]
    for text in texts:
        if "[" not in text and len(text) < MAX_WORDS:
            runs = chinese.findall(plain(fold(text)))
            theirs = [word for run in runs for word in jieba.cut(run, HMM=False)]
            assert list(filter(chinese.fullmatch, words(text))) == theirs


@pytest.mark.parametrize(
    ("text", "claim", "expected"),
    [
        ("Los Angeles was great", "", "en"),
        ("I love 北京 so much today", "", "en"),
        ("this is fine", "tl", "en"),
        ("😡", "", "en"),
        ("新 MacBook Pro 发布了", "", "zh"),
        ("气死了(╯°Д°)ノ", "", "zh"),
        ("2333", "zh", "zh"),
        ("今日はとても良い天気ですね", "", "ja"),
        ("Это очень плохо", "", "und"),
        ("서비스가 너무 나빠요", "ko", "ko"),
        ("el servicio es muy malo", "", "es"),
        ("kopinya enak banget, besok mau beli lagi", "id", "id"),
        ("Vote SNP", "sk", "en"),
        ("De La Soul were great", "", "en"),
        ("iPhone 17 Pro Max battery 太垃圾", "", "zh"),
        ("Switch 2 Mario Kart World 好玩", "", "zh"),
        ("Golden sunset tonight #北京", "", "en"),
        ("xswl yyds", "zh", "zh"),
        ("pessimo lavoro", "it", "it"),
        ("@a @b https://a.example", "", ""),
        ("转发微博。", "zh", ""),
        ("...", "", ""),
        ("666[good][good]", "", "zh"),
        ("[doge]", "", "zh"),
        ("it was [good] for once", "", "en"),
        ("[deleted]", "", "en"),
    ],
)
def test_language(text, claim, expected):
    assert language_of(text, words(text), claim) == expected
