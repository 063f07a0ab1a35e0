"""A running cluster, and the things that can go wrong with it."""

import json
import os
import signal
import time

from moodvane.core.post import RECORD_VERSION

from .processes import stop, wait_for

POISON = [
    b"",
    b"\xff\xfe not text",
    b'{"text": "cut off',
    b"[" * 5000,
    b'{"text": 5, "created_at": {}}',
    json.dumps(
        {"text": "x", "created_at": "2011-01-01T00:00:00Z", "version": RECORD_VERSION + 1}
    ).encode(),
    b'{"id": "wild", "text": "from the future", "created_at": "2099-01-01T00:00:00Z"}',
]


class Cluster:
    """Two workers and an alerter. `commands` has the moodvane.toml that names the servers."""

    def __init__(self, broker, redis, topic, commands, random):
        self.broker, self.redis, self.topic, self.commands = broker, redis, topic, commands
        self.random, self.store = random, redis.store()
        self.workers = [commands.start("worker") for _ in range(2)]
        self.alerter, self.sealing_seconds = commands.start("alerter"), 0.1
        self.wait(lambda: self.busy(self.workers[0]) and self.busy(self.workers[1]))

    def start_ingest(self, *arguments):
        self.ingest, self.ingest_arguments = self.commands.start("ingest", *arguments), arguments

    def wait(self, condition):
        return wait_for(condition, *self.workers, self.alerter)

    def drain(self):
        assert self.ingest.wait(1200) == 0, self.ingest.log.read_text()
        size = self.topic.size()
        self.wait(lambda: self.records_read() >= size)

    def records_read(self):
        counts = self.store.status().counts
        return counts.read - counts.restored

    def busy(self, worker):
        """How many partitions the worker last said that it has."""
        reports = [one for one in self.store.health.roles() if one.name.endswith(f":{worker.pid}")]
        return sum(report.numbers["partitions"] for report in reports)

    def logged(self, words):
        return sum(worker.log.read_text().count(words) for worker in self.workers)

    def take_worker(self):
        return self.workers.pop(self.random.randrange(len(self.workers)))


def kill_a_worker(cluster):
    cluster.take_worker().kill()
    cluster.workers.append(cluster.commands.start("worker"))


def kill_the_sealing(cluster):
    """Kills every worker at a random moment after one has begun to seal. Says if it had ended."""

    def began():
        return float(cluster.store.fetch("status", ["sealing_at"])[0] or 0)

    def nothing_to_seal():
        ended = cluster.ingest.poll() is not None and cluster.records_read() >= cluster.topic.size()
        return ended and all(block.sealed for block in cluster.store.blocks.index())

    since = time.time()
    wait_for(lambda: began() > since or nothing_to_seal(), *cluster.workers, pause=0.005)
    time.sleep(cluster.random.uniform(0, cluster.sealing_seconds))
    for worker in cluster.workers:
        worker.kill()
    for worker in cluster.workers:
        worker.wait()
    cluster.workers = [cluster.commands.start("worker") for _ in cluster.workers]
    # Aim later after a hit, and sooner after a miss.
    cluster.sealing_seconds *= 1.5 if began() else 0.5
    return "struck" if began() else "too late"


def kill_the_ingest(cluster):
    cluster.ingest.kill()
    cluster.ingest.wait()
    cluster.start_ingest(*cluster.ingest_arguments)


def kill_the_alerter(cluster):
    cluster.alerter.kill()
    cluster.alerter = cluster.commands.start("alerter")


def freeze_a_worker_past_its_session(cluster):
    worker = cluster.take_worker()
    worker.send_signal(signal.SIGSTOP)
    cluster.wait(lambda: sum(map(cluster.busy, cluster.workers)) == len(cluster.topic.partitions))
    worker.send_signal(signal.SIGCONT)
    cluster.workers.append(worker)


def add_a_worker(cluster):
    cluster.workers.append(worker := cluster.commands.start("worker"))
    cluster.wait(lambda: cluster.busy(worker))


def remove_a_worker(cluster):
    if len(cluster.workers) < 3:
        add_a_worker(cluster)
    cluster.wait(lambda: all(map(cluster.busy, cluster.workers)))
    stop(cluster.take_worker())


def kill_the_broker(cluster):
    cluster.broker.kill()
    cluster.broker.start()


def kill_redis_and_lose_the_end_of_its_log(cluster):
    cluster.redis.kill()
    log = cluster.redis.append_only_file()
    size = log.stat().st_size
    os.truncate(log, size - int(min(size, 20_000_000) * cluster.random.uniform(0.2, 0.6)))
    cluster.redis.start()


def fill_redis_then_free_it(cluster):
    refusals = cluster.logged("out of memory")
    cluster.redis.client.config_set("maxmemory", 1)
    cluster.wait(lambda: cluster.logged("out of memory") >= refusals + 3)
    cluster.redis.client.config_set("maxmemory", 0)


def send_poison(cluster):
    cluster.topic.produce(POISON)


FAULTS = [
    kill_a_worker,
    kill_the_ingest,
    kill_the_alerter,
    freeze_a_worker_past_its_session,
    add_a_worker,
    remove_a_worker,
    kill_the_broker,
    kill_redis_and_lose_the_end_of_its_log,
    fill_redis_then_free_it,
    send_poison,
]
