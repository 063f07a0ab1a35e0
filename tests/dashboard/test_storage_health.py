"""What the Health page says of the stored posts."""

from made_up import DAY, post
from msgspec.structs import asdict
from redis_server import fill

from moodvane.analysis.health import health
from moodvane.dashboard.pages import page


def shown(look, store):
    scope = look(store)
    return str(page("health.html", scope, **asdict(health(scope))))


def test_it_says_where_posts_are_and_what_retention_removed(new_store, look, small_files):
    store = new_store(max_posts=2)
    fill(store, [post(n, n * DAY) for n in range(5)])
    said = shown(look, store)
    assert "2 posts, 0.0 MB on disk; 0 still wait in Redis" in said
    assert store.folder().address in said
    assert "Retention has removed 3 posts" in said


def test_it_says_what_having_no_table_limits(new_store, look):
    store = new_store(only_redis=True)
    fill(store, [post(1)])
    assert "1 posts, in Redis only" in shown(look, store)


def test_it_and_the_log_warn_before_the_disk_is_full(store, look, monkeypatch, caplog):
    for free, low in [(200e9, False), (90e9, True)]:
        room = int(free), 10**12
        monkeypatch.setattr("moodvane.store.disk.folder.Folder.room", lambda _, room=room: room)
        fill(store, [post(1)])
        assert ("nearly full" in shown(look, store)) == ("nearly full" in caplog.text) == low
