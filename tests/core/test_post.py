from datetime import UTC, datetime, timedelta

from moodvane.core.post import Post, post_key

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
