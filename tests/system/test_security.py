"""Passwords and TLS, against real servers."""

import json
import shutil

import pytest
from cluster.broker import PASSWORD, USERNAME
from cluster.processes import free_port, stop, wait_for
from cluster.redis_process import RedisProcess
from msgspec.structs import replace

from moodvane.cli.main import main
from moodvane.core.errors import MoodvaneError
from moodvane.core.settings.kafka import KafkaSettings
from moodvane.ingest import kafka

REDIS_PASSWORD = "also-made-up"


@pytest.fixture
def guarded_redis(needs, tmp_path):
    needs(shutil.which("redis-server"), "the embedded server has no TLS: install redis-server")
    with RedisProcess(tmp_path / "redis", REDIS_PASSWORD, tls=True) as running:
        yield running


@pytest.fixture
def sasl(broker, monkeypatch):
    monkeypatch.setenv(kafka.PASSWORD_VARIABLE, PASSWORD)
    return KafkaSettings(broker.sasl_address, tls=True, ca_file=str(broker.cert), username=USERNAME)


def refusal(settings):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(MoodvaneError) as error:
        patch.setattr(kafka, "CONNECT_SECONDS", 3)
        kafka.count_partitions(settings, "any")
    return str(error.value)


def test_posts_flow_over_sasl_and_tls_and_no_secret_is_logged(
    broker, topic, guarded_redis, commands
):
    (commands.folder / "moodvane.toml").write_text(
        f'{topic.toml()}tls = true\nca_file = "{broker.cert}"\nusername = "{USERNAME}"\n'
        '[monitoring]\nlog_level = "debug"'
    )
    commands.environment["MOODVANE_KAFKA_PASSWORD"] = PASSWORD
    commands.environment["MOODVANE_REDIS_URL"] = guarded_redis.url
    post = {"id": "1", "text": "lovely", "created_at": "2024-05-01T00:00:00Z"}
    (commands.folder / "posts.jsonl").write_text(json.dumps(post))
    worker = commands.start("worker", "--kafka", broker.sasl_address)
    ingest = commands.run("ingest", "posts.jsonl", "--kafka", broker.sasl_address)
    wait_for(lambda: guarded_redis.store().status().counts.accepted == 1, worker)

    guarded_redis.kill()
    wait_for(lambda: "can't reach Redis" in worker.log.read_text(), worker)
    stop(worker)
    said = worker.log.read_text() + ingest.stdout + ingest.stderr
    assert PASSWORD not in said
    assert REDIS_PASSWORD not in said


def test_sasl_plain(sasl, topic):
    assert kafka.count_partitions(replace(sasl, mechanism="PLAIN"), topic.name) == 6


def test_a_client_certificate(broker, topic):
    without = KafkaSettings(broker.mutual_address, tls=True, ca_file=str(broker.cert))
    assert "[kafka] tls" in refusal(without)
    settings = replace(without, cert_file=str(broker.cert), key_file=str(broker.key))
    assert kafka.count_partitions(settings, topic.name) == 6


def test_a_wrong_kafka_password_is_named_but_not_shown(sasl, monkeypatch):
    monkeypatch.setenv(kafka.PASSWORD_VARIABLE, "not-the-one")
    said = refusal(sasl)
    assert kafka.PASSWORD_VARIABLE in said
    assert "not-the-one" not in said


def test_a_broker_that_is_not_trusted_is_refused(sasl):
    assert "ca_file" in refusal(replace(sasl, ca_file=""))


def test_a_broker_that_is_not_there():
    assert "--kafka" in refusal(KafkaSettings(f"127.0.0.1:{free_port()}"))


@pytest.mark.parametrize(
    ("right", "wrong", "advice"),
    [(REDIS_PASSWORD, "not-the-one", "password"), ("ssl_ca_certs", "client_name", "certificate")],
)
def test_doctor_says_why_redis_refuses(guarded_redis, capsys, right, wrong, advice):
    assert main(["doctor", "--redis", guarded_redis.url.replace(right, wrong)]) == 1
    said = capsys.readouterr().out
    (failed,) = [line for line in said.splitlines() if line.startswith("FAILED")]
    assert "redis" in failed
    assert advice in failed
    assert REDIS_PASSWORD not in said
    assert "not-the-one" not in said
