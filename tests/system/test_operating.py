"""What an operator sees of a worker: metrics, health, logs and the scored topic."""

import json
import time
from contextlib import closing
from datetime import UTC, datetime

from cluster.processes import free_port, get, stop, wait_for
from cluster.topic import Topic
from kafka import KafkaAdminClient
from prometheus_client.parser import text_string_to_metric_families
from redis_server import shipped_scorer


def metrics(port):
    return {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(get(port, "/metrics")[1])
        for sample in family.samples
    }


def post(post_id, text, **more):
    written = datetime.fromtimestamp(time.time() - 1000, UTC).isoformat()
    return json.dumps({"id": post_id, "text": text, "created_at": written, **more}).encode()


def test_metrics_health_and_logs(commands, configure, topic, redis):
    configure("[monitoring]\nstalled_seconds = 5")
    port = free_port()
    worker = commands.start("worker", "--metrics-port", port)
    for read, values in (
        (1, [post("1", "first", author="a")]),
        (4, [post("1", "first"), post("2", "second", author="a"), b"oops"]),
    ):
        topic.produce(values)
        wait_for(lambda read=read: redis.store().status().counts.read == read, worker)
    wait_for(lambda: metrics(port).get(("moodvane_rows_total", "rejected")) == 1, worker)
    with closing(KafkaAdminClient(bootstrap_servers=topic.servers)) as admin:

        def committed():
            offsets = admin.list_group_offsets(topic.name)[topic.name]
            return sum(one.offset for one in offsets.values())

        wait_for(lambda: committed() == 4, worker)
    found = metrics(port)
    assert found["moodvane_rows_total", "accepted"] == 2
    assert found["moodvane_rows_total", "duplicate"] == 1
    assert found["moodvane_context_keys_total", "hit"] >= 1
    assert [found["moodvane_lag_records", str(number)] for number in range(6)] == [0] * 6
    assert 1000 < found["moodvane_newest_post_age_seconds",] < 2000

    wait_for(lambda: get(port, "/health")[0] == 200, worker)
    redis.kill()
    wait_for(lambda: get(port, "/health")[0] == 503, worker)
    assert "worker" in json.loads(get(port, "/health")[1])["problems"][0]
    redis.start()
    wait_for(lambda: get(port, "/health")[0] == 200, worker)

    stop(worker)
    lines = [json.loads(line) for line in worker.log.read_text().splitlines()]
    assert any("can't reach Redis" in line.get("reason", "") for line in lines)


def test_scored_posts_go_on_to_a_topic(broker, commands, configure, topic, redis):
    with closing(Topic(broker)) as scored:
        configure(kafka=f'scored_topic = "{scored.name}"')
        texts = ["I love this tea, wonderful!", "又延误了，气死我了[怒]"]
        good, bad = map(post, "12", texts)
        topic.produce([good, bad, good, b"oops"])
        worker = commands.start("worker", "--topic", "tea=tea")
        wait_for(lambda: redis.store().status().counts.read == 4, worker)
        found = [json.loads(record.value) for record in scored.records()]
    first, second = shipped_scorer().score(texts)
    assert sorted((one["id"], one["label"], one["topics"]) for one in found) == [
        ("1", first.label, ["tea"]),
        ("2", second.label, []),
    ]


def test_a_live_source_goes_through_kafka(commands, configure, redis):
    configure('[[sources.files]]\npath = "crawl.jsonl"\npoll_seconds = 0.2')
    crawl, store = commands.folder / "crawl.jsonl", redis.store()
    crawl.write_bytes(post("1", "first") + b"\n")
    # With a source set, this flag changes nothing.
    ingest = commands.start("ingest", "--demo-if-no-sources")
    worker = commands.start("worker", "--demo-if-no-sources")
    wait_for(lambda: store.status().counts.accepted == 1, ingest, worker)
    with crawl.open("ab") as file:
        file.write(b"{oops}\n" + post("2", "second") + b"\n")
    wait_for(lambda: store.status().counts.read == 3, ingest, worker)
    stop(ingest)
    assert (store.status().counts.accepted, store.status().counts.rejected) == (2, 1)
    assert [source.state for source in store.sources()] == ["stopped"]


def test_doctor_creates_no_topic(broker, commands):
    for _ in range(2):
        report = json.loads(commands.run("doctor", "--kafka", broker.address, "--json").stdout)
        (check,) = [one for one in report["checks"] if one["name"] == "kafka"]
        assert "will be created" in check["detail"]
