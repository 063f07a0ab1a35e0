import pytest
from live_services import Bluesky

from moodvane.core.settings.topics import Topic


@pytest.fixture
def service_type():
    return Bluesky


def test_only_the_topics_posts_are_kept_with_every_delete(rig):
    rig.topics = [Topic("tea", "tea lang:en -iced")]
    with rig.running():
        rig.service.publish(1, "iced tea")
        rig.service.publish(1, "coffee")
        rig.service.feed.append(rig.service.commit(99, operation="delete"))
        rig.receives(["", *rig.service.publish(1)])
    assert [post.action for post in rig.posts] == ["delete", "create"]


def test_with_no_topics_everything_is_kept(rig):
    rig.topics = []
    with rig.running():
        rig.receives(rig.service.publish(2, "coffee"))


def test_an_outage_beyond_the_look_back_is_a_gap(rig):
    with rig.running():
        pass
    rig.timeline.skip(600)
    rig.service.publish(1, "old tea")
    rig.timeline.skip(40 * 3600)
    texts = rig.service.publish(1)
    with rig.running():
        rig.receives(texts)
    [gap] = rig.status.gaps
    assert gap.start < rig.service.posts[0][1] < gap.end
