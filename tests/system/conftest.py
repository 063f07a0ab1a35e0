"""One real Kafka broker for all of these tests, and a fresh topic and Redis for each."""

import os
import shutil
from contextlib import closing

import pytest
from cluster.broker import JARS, Broker
from cluster.processes import Commands
from cluster.redis_process import RedisProcess
from cluster.topic import Topic


@pytest.fixture(scope="session")
def needs():
    """Skips a test whose tool is missing, except in CI."""

    def check(found, advice):
        if not found:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(advice)

    return check


@pytest.fixture(scope="session")
def kafka_installed(needs):
    found = shutil.which("java") and shutil.which("openssl") and any(JARS.glob("kafka_*.jar"))
    needs(found, "no Kafka: install Java 17 or later, Maven and openssl, then run `make kafka`")


@pytest.fixture(scope="session")
def broker(kafka_installed, tmp_path_factory):
    with Broker(tmp_path_factory.mktemp("kafka")) as running:
        yield running


@pytest.fixture
def topic(broker):
    with closing(Topic(broker)) as fresh:
        yield fresh


@pytest.fixture
def redis(tmp_path):
    with RedisProcess(tmp_path / "redis") as running:
        yield running


@pytest.fixture
def commands(tmp_path):
    with Commands(tmp_path) as runner:
        yield runner


@pytest.fixture
def configure(commands, topic, redis):
    """Points the commands at this test's topic and Redis. `kafka` adds to that table."""

    def write(settings="", kafka=""):
        text = f"{settings}\n{topic.toml()}{kafka}"
        (commands.folder / "moodvane.toml").write_text(text, encoding="utf-8")

    commands.environment["MOODVANE_REDIS_URL"] = redis.url
    write()
    return write
