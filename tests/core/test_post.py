from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from moodvane.core.post import Post, id_key, id_keys, post_key
from moodvane.core.weibo_ids import TIMED_IDS, numeric_id, short_id

NOON = datetime(2026, 1, 2, 12, tzinfo=UTC)


def key(text="hello", seconds=0, **fields):
    return post_key(Post(text, created_at=NOON + timedelta(seconds=seconds), **fields))


def test_an_id_names_a_post_within_its_platform():
    assert key(id="1", platform="x") == key("edited", 99, id="1", platform="x")
    assert key(id="1", platform="x") != key(id="1", platform="weibo")


def test_without_an_id_two_crawls_of_a_post_are_one_post():
    assert key(author="a") == key(seconds=4, author="a")


def test_without_an_id_repeats_and_strangers_stay_apart():
    keys = [
        key(author="a"),
        key(seconds=86_400, author="a"),
        key(author="b"),
        key(),
        key(seconds=4),
    ]
    assert len(set(keys)) == len(keys)


@given(st.integers(TIMED_IDS.start, TIMED_IDS.stop - 1).map(str))
def test_a_weibo_id_converts_to_its_short_form_and_back(numeric):
    short = short_id(numeric)
    assert numeric_id(short) == numeric
    keys = [id_key("weibo", numeric), id_key("weibo", short)]
    assert id_keys("weibo", short) == id_keys("weibo", numeric) == keys


def test_only_weibo_s_own_short_ids_convert():
    assert numeric_id("z0JH2lOMb") == "3501756485200075"
    assert [numeric_id(word) for word in ("post00001", "IZZZZZZZZ", "123456789")] == [""] * 3
