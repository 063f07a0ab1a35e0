import pytest
from receiver import Receiver


@pytest.fixture
def receiver():
    with Receiver() as started:
        yield started
