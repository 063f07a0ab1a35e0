"""What every live source must do, against a mock of its service."""

import logging

import pytest
from live_rig import Killed
from live_services import TOKEN, Bluesky, Files, Weibo, X
from redis_server import shipped_scorer

from moodvane.core.errors import MoodvaneError
from moodvane.worker.pipeline import Delivery, Pipeline

every_source = pytest.mark.parametrize("service_type", [X, Weibo, Bluesky, Files])
every_service = pytest.mark.parametrize("service_type", [X, Weibo, Bluesky])


@every_source
@pytest.mark.parametrize("trouble", ["disconnect", "stall"])
def test_an_outage_loses_nothing(rig, trouble):
    service, rig.silence_seconds = rig.service, 0.5
    with rig.running():
        texts = service.publish(3)
        rig.receives(texts)
        service.trouble = trouble
        rig.until(lambda: isinstance(service, Files) or rig.timeline.sleeps.count(0))
        texts += service.publish(230)
        service.trouble = None
        texts += service.publish(2)
        rig.receives(texts)
        rig.until(lambda: rig.status.state == "live")
    assert (rig.status.state, rig.status.gaps, rig.rejected) == ("stopped", [], [])


@every_service
def test_a_rate_limit_is_waited_out(rig):
    with rig.running():
        texts = rig.service.publish(2)
        rig.receives(texts)
    rig.service.trouble = "rate limit"
    texts += rig.service.publish(5)
    rig.timeline.sleeps.clear()
    with rig.running(wait=False):
        rig.until(lambda: rig.timeline.sleeps[2:] and rig.status.state == "retrying")
        rig.service.trouble = None
        rig.receives(texts)
    assert rig.timeline.sleeps[:3] == [60, 120, 240]


@every_source
def test_a_malformed_record_is_rejected_and_the_rest_read(rig):
    with rig.running():
        texts = rig.service.publish(2)
        rig.receives(texts)
        rig.service.garble()
        rig.receives(texts + rig.service.publish(2))
    assert len(rig.rejected) == 1


@every_service
def test_bad_credentials_stop_the_source_and_reach_no_log(rig, caplog):
    caplog.set_level(logging.DEBUG, logger="moodvane")
    rig.service.trouble = "credentials"
    with rig.running():
        rig.until(lambda: rig.error)
    assert isinstance(rig.error, MoodvaneError)
    assert "check the" in str(rig.error)
    assert (rig.status.state, rig.timeline.sleeps) == ("failed", [])
    assert caplog.records
    assert TOKEN not in f"{rig.error} {rig.saved} {[vars(record) for record in caplog.records]}"


@every_service
def test_a_failed_source_leaves_the_others_running(rig):
    crawler = Files(rig.timeline, rig.service.folder)
    rig.service.trouble = "credentials"
    with rig.running(crawler.table, wait=False):
        rig.until(lambda: any(status.state == "failed" for status in rig.sources()))
        rig.receives(crawler.publish(3))
    assert rig.error is None


@every_source
@pytest.mark.parametrize("stored", [False, True], ids=["before the commit", "after the commit"])
def test_a_kill_and_restart_counts_each_post_once(rig, store, stored):
    store.start("live")
    pipeline = Pipeline(store, shipped_scorer())
    rig.sources, rig.save_source = store.sources, store.save_source

    def sink(batch):
        pipeline.process([Delivery("sources", batch.posts, batch.rejected, batch.ignored)])
        rig.sink(batch)

    def dying_sink(batch):
        doomed = any("doomed" in post.text for post in batch.posts)
        if stored or not doomed:
            sink(batch)
        if doomed:
            raise Killed

    with rig.running(sink=dying_sink):
        texts = rig.service.publish(3)
        rig.receives(texts)
        texts += rig.service.publish(3, "doomed tea")
        rig.until(lambda: rig.error)
    assert isinstance(rig.error, Killed)
    texts += rig.service.publish(150)
    rig.timeline.skip(3600)
    with rig.running(sink=sink):
        rig.receives(texts)
    counts = store.status().counts
    assert (counts.accepted, counts.rejected) == (len(texts), 0)
    assert counts.duplicate > 0 or not stored
