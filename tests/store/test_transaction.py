import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from moodvane.core.errors import MoodvaneError
from moodvane.store.redis.positions import WITNESSES, Lane
from moodvane.store.redis.transaction import CHUNK, Conflict


def test_a_failed_check_writes_nothing_wherever_it_was_added(store):
    values = {str(n).encode(): bytes([n % 256]) * (n % 300) for n in range(3 * CHUNK)}
    transaction = store.transaction()
    transaction.put("things", values)
    transaction.commit()
    for expected in [{b"new": b"1"}, values | {b"8999": b"other"}, {b"5": None}]:
        transaction = store.transaction()
        transaction.remove("things", list(values))
        transaction.expect("things", expected)
        with pytest.raises(Conflict):
            transaction.commit()
    assert store.redis.hgetall(store.key("things")) == values


def test_an_unknown_format_is_refused(store):
    store.start()
    store.redis.hset(store.key("status"), "format", 99)
    for use in (store.status, store.start):
        with pytest.raises(MoodvaneError, match="format 99"):
            use()


def test_a_redis_that_evicts_is_refused(store):
    store.redis.config_set("maxmemory", "8gb", "maxmemory-policy", "allkeys-lru")
    try:
        with pytest.raises(MoodvaneError, match="noeviction"):
            store.start()
    finally:
        store.redis.config_set("maxmemory", 0, "maxmemory-policy", "noeviction")


@given(st.lists(st.lists(st.integers(0, 50).map(float), max_size=8), max_size=8))
def test_a_lanes_watermark_does_not_depend_on_batches(batches):
    lane = Lane()
    for batch in batches:
        lane = lane.after(np.array(batch))
    times = [time for batch in batches for time in batch]
    runs = [times[at : at + WITNESSES] for at in range(len(times) - WITNESSES + 1)]
    assert lane.watermark == max(map(min, runs), default=None)
