import numpy as np
import pytest
from made_up import DAY, START, TOPICS, dump, post, rollups, stored, stream, totals
from redis_server import fill

from moodvane.core.errors import MoodvaneError
from moodvane.core.history import ENTRY
from moodvane.core.post import Original, post_key
from moodvane.store.forgetting import forget
from moodvane.store.redis.health import DeadLetter
from moodvane.store.search import Selection

pytestmark = pytest.mark.usefixtures("either_place")


def remembered(store):
    """The keys of the posts that history has an entry for, anywhere."""
    entries = np.frombuffer(b"".join(store.redis.hvals(store.key("history"))), ENTRY)
    return {key.tobytes() for key in entries["post"]}


def test_a_correction_moves_one_post_between_classes(store):
    fill(store, stream(60), TOPICS)
    before, wrong = rollups(store), stored(store, topic="acme", label="positive")[0]
    negative, neutral, positive, unscored = totals(store, "acme")
    for _ in range(2):
        store.edits.correct(wrong.key, "negative")
    assert totals(store, "acme") == [negative + 1, neutral, positive - 1, unscored]
    (correction,) = store.edits.corrections()
    assert (correction.text, correction.label) == (wrong.text, "negative")
    assert store.posts.get([wrong.key])[wrong.key].corrected
    store.edits.correct(wrong.key, "positive")
    assert rollups(store) == before


def test_correcting_an_unknown_post_is_refused(store):
    with pytest.raises(MoodvaneError, match="no longer stored"):
        store.edits.correct(bytes(8), "neutral")


@pytest.mark.parametrize("batch_size", [1, 100])
def test_a_deleted_post_leaves_counts_and_history_and_stays_away(store, batch_size):
    gone, kept = post(1, text="acme #launch"), post(2, 90, "acme #launch again", author="u1")
    fill(store, [gone, kept], TOPICS)
    delete = post(1, text="", action="delete")
    counts = fill(store, [delete, gone, delete], batch_size=batch_size)
    assert (counts.deleted, counts.duplicate, counts.ignored) == (1, 1, 2)
    assert [one.id for one in stored(store)] == ["2"]
    assert sum(totals(store, "acme")) == 1
    assert remembered(store) == {post_key(kept)}


def test_a_delete_that_overtakes_its_post_still_holds(store):
    fill(store, [post(1, text="", action="delete"), post(1)], batch_size=1)
    assert stored(store) == []


@pytest.mark.parametrize("batch_size", [1, 2, 100])
def test_an_edit_replaces_and_a_repeat_undoes_nothing(store, batch_size):
    first = post(1, 0, "Acme is wonderful, I love it")
    second = post(1, 600, "Acme is fine", action="edit")
    third = post(1, 1200, "the zorp app is awful and I hate it", action="edit")
    counts = fill(store, [first, second, third, second, first], TOPICS, batch_size=batch_size)
    (only,) = stored(store)
    assert (only.text, only.created_at) == (third.text, first.created_at)
    assert (counts.accepted, counts.duplicate) == (1, 4)
    assert totals(store, "acme") == [0, 0, 0, 0]
    assert totals(store, "threads") == totals(store) == [1, 0, 0, 0]
    assert store.rollups.series(["threads"], START, START + DAY, 60).authors[0, 0].sum() == 1


@pytest.mark.parametrize("who", [{"post_ids": ["1"]}, {"authors": ["u1"]}, {"authors": ["@Ann"]}])
def test_forget_removes_the_words_wherever_they_were_carried(store, who):
    secret = "my quokka is ill"
    posts = [
        post(1, 0, secret, author_name="ann"),
        post(2, 1, "", kind="repost", parent_id="1", original=Original(secret, "1", "u1")),
        post(3, 2, "poor thing", kind="reply", parent_id="1", parent_text=secret),
        post(4, 3, f"oh no //@someone: {secret}", parent_id="1"),
        post(5, 4, "unrelated"),
    ]
    fill(store, posts)
    for one in posts[:3]:
        store.edits.correct(post_key(one), "neutral")
    store.health.add_rejects([DeadLetter("here", "bad", f'{{"id": 1, "by": "u1", {secret}', 0)])

    assert forget(store, **who) == (1, 3)
    assert [one.id for one in stored(store)] == ["2", "3", "4", "5"]
    assert "quokka" not in f"{stored(store)} {store.edits.corrections()} {dump(store)}"
    assert store.posts.search(Selection(query="quokka")).total == 0
    assert post_key(posts[0]) not in remembered(store)
    assert fill(store, posts[:1]).accepted == 5


def test_forget_does_not_guess_between_namesakes(store):
    fill(store, [post(1, author_name="Ann"), post(2, author_name="Ann")])
    with pytest.raises(MoodvaneError, match="u1, u2"):
        forget(store, authors=["Ann"])
    assert len(stored(store)) == 2
