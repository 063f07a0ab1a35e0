import pytest
from redis_server import shipped_scorer

from moodvane.analysis import drivers as drivers_module
from moodvane.analysis.drivers import drivers
from moodvane.analysis.post_detail import original_address, post_detail
from moodvane.core.errors import MoodvaneError
from moodvane.core.post import Post, id_key
from moodvane.store import top_groups
from moodvane.store.redis.notes import Notes

FIRE = "from=2026-03-02T09:00&to=2026-03-02T10:00"


def test_a_span_shows_what_rose_who_spoke_and_copies_once(fire, look):
    found = drivers(look(fire, FIRE))
    assert found.total == 60 * 14 + 6 + 21
    terms = [rise.text for rise in found.terms]
    assert terms[0] == "battery" and "love" not in terms
    assert [(rise.text, rise.before) for rise in found.hashtags] == [("recall", 0)]
    assert (found.authors[0].name, found.authors[0].size) == ("ben", 20)
    assert (found.threads[0].post.id, found.threads[0].size) == ("root", 21)
    copies = [group.size for group in found.copies if "burned my desk" in group.post.text]
    assert copies == [300] == [found.copies[0].size]


def test_groups_are_exact_where_texts_are_sampled(fire, look, monkeypatch):
    monkeypatch.setattr(drivers_module, "TEXTS", 300)
    monkeypatch.setattr(top_groups, "HELD_POSTS", 400)
    found = drivers(look(fire, FIRE))
    assert (found.copies[0].size, found.threads[0].size, found.authors[0].size) == (300, 21, 20)
    assert found.hashtags[0].now == pytest.approx(180 / 867, abs=0.06)


def test_a_span_without_posts_has_no_drivers(fire, look):
    found = drivers(look(fire, "from=2026-03-02T03:10&to=2026-03-02T03:20"))
    assert (found.total, found.terms, found.authors, found.copies) == (0, [], [], [])


def test_a_reply_opens_with_its_thread_context_and_words(fire, look):
    reply = fire.posts.latest(look(fire, "author=ben").selection(), 1)[0]
    found = post_detail(fire, shipped_scorer(), reply.key.hex())
    assert [post.id for post in found.above] == ["root"]
    assert found.thread_size == 21
    assert {post.author for post in found.context["author"]} == {"ben"}
    assert found.model_label == "negative"
    assert found.words[0][0] in ("sad", "scary") and found.words[0][1] > 0


@pytest.mark.parametrize("key", ["nonsense", "00", id_key("x", "absent").hex()])
def test_a_post_that_is_not_stored(fire, key):
    assert post_detail(fire, shipped_scorer(), key) is None


def test_only_a_web_address_becomes_a_link():
    assert original_address(Post("", url="javascript:alert(1)")) == ""
    assert original_address(Post("", url="https://a.example/1")) == "https://a.example/1"
    assert original_address(Post("", "12", platform="x")) == "https://x.com/i/status/12"
    assert original_address(Post("", "../a", platform="weibo")) == ""


def test_notes_belong_to_a_topic_and_a_time(store):
    notes = Notes(store)
    later, earlier = notes.add("a", 20, "later"), notes.add("a", 10, " 更早 ")
    notes.add("b", 15, "elsewhere")
    assert [note.text for note in notes.between("a", 10, 21)] == ["更早", "later"]
    notes.remove(later.id)
    assert notes.between("a", 0, 99) == [earlier]
    with pytest.raises(MoodvaneError, match="1 to 500"):
        notes.add("a", 0, " ")
