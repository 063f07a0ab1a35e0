import random
from collections import Counter

import pytest
from made_up import post, stored
from redis_server import fill

from moodvane.store.search import Selection
from moodvane.store.top_groups import top_groups


def test_the_largest_groups_are_exact_though_slots_are_shared(store, small_files, monkeypatch):
    monkeypatch.setattr("moodvane.store.top_groups.SLOTS", 256)
    monkeypatch.setattr("moodvane.store.top_groups.HELD_POSTS", 0)
    authors = ["ann"] * 30 + ["bob"] * 20 + [""] * 50 + [f"u{n}" for n in range(300)]
    random.Random(0).shuffle(authors)
    texts = ["I love it", "I hate it", "It starts at ten"]
    fill(store, [post(n, n, texts[n % 3], author=a) for n, a in enumerate(authors)], batch_size=50)
    found = top_groups(store, Selection(), 10, {"author": 2, "copy": 3})
    assert (found.total, len(found.texts)) == (400, 10)
    assert [(one.value, one.size) for one in found.groups["author"]] == [("ann", 30), ("bob", 20)]
    assert Counter(one.size for one in found.groups["copy"]) == {134: 1, 133: 2}
    for tally in found.groups["author"]:
        posts = stored(store, author=tally.value)
        assert tally.first == posts[0].key
        assert tally.negative == pytest.approx(sum(one.negative for one in posts), abs=0.01)
