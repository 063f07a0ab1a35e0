import pytest
from live_services import Weibo


@pytest.fixture
def service_type():
    return Weibo


def test_a_pinned_post_does_not_end_the_paging(rig):
    texts = rig.service.publish(2)
    rig.service.pinned = rig.service.feed[0]
    with rig.running():
        rig.receives(texts)
        rig.receives(texts + rig.service.publish(250))
    assert rig.status.gaps == []
    assert [post.text for post in rig.posts][-250:] == [post[2] for post in rig.service.posts[2:]]


def test_posts_beyond_the_timeline_s_reach_are_a_gap(rig):
    rig.service.depth = 150
    texts = rig.service.publish(1)
    with rig.running():
        rig.receives(texts)
    rig.timeline.skip(600)
    rig.service.publish(10)
    rig.timeline.skip(600)
    texts += rig.service.publish(150)
    with rig.running():
        rig.receives(texts)
    [gap] = rig.status.gaps
    assert gap.start < rig.service.posts[1][1] < gap.end <= rig.service.posts[-1][1]
