"""Whatever happens to the processes, Kafka gives the volumes that a replay gives."""

import json
import signal
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cluster.processes import stop, wait_for
from cluster.topic import busy_workers, volumes

from moodvane.worker.kafka_watermark import QUIET_SECONDS


def test_two_workers_give_a_replays_volumes_though_one_is_killed(data, commands, configure, redis):
    archive = data / "streams" / "x_uk_election.jsonl.xz"
    configure('topics = [{ name = "labour", query = "miliband OR labour" }]')
    commands.run("replay", archive, "--workspace", "clean")
    store = redis.store()
    victim, survivor = commands.start("worker"), commands.start("worker")
    wait_for(lambda: busy_workers(store) == 2, victim, survivor)

    ingest = commands.start("ingest", archive, "--rate", 4000)
    wait_for(lambda: store.status().counts.read > 3000, victim, survivor)
    victim.kill()
    assert store.status().counts.read < 20_000
    wait_for(lambda: store.status().counts.read >= 20_000, survivor)

    assert ingest.wait() == 0
    stop(survivor)
    counts = store.status().counts
    assert (counts.read, counts.accepted, counts.duplicate) == (20_000, 19_988, 12)
    assert volumes(store) == volumes(redis.store("clean"))
    assert {name for name, _ in volumes(store)} == {"*", "labour"}


def test_nothing_expires_under_a_worker_that_is_years_behind(commands, configure, redis, topic):
    start = datetime(2012, 1, 1, tzinfo=UTC)
    posts = [
        {"id": str(n), "text": "fine", "created_at": (start + timedelta(hours=12 * n)).isoformat()}
        for n in range(1500)
    ]
    archive = commands.folder / "years.jsonl"
    archive.write_text("".join(json.dumps(post) + "\n" for post in posts))
    settings = commands.folder / "moodvane.toml"
    settings.write_text(settings.read_text().replace("seconds = 3", "seconds = 600"))
    store, slow, fast = redis.store(), commands.start("worker"), commands.start("worker")

    # Frozen before its part in the rebalance is over, a worker would hold up the other one too.
    def shares():
        return [report.numbers.get("partitions") for report in store.health.roles()]

    wait_for(lambda: shares() == [3, 3], slow, fast)

    # It keeps its partitions, which looked idle until the archive came.
    slow.send_signal(signal.SIGSTOP)
    commands.run("ingest", archive)
    wait_for(lambda: store.status().counts.accepted > 500, fast)
    long_after = store.status().committed_at + QUIET_SECONDS + 2
    wait_for(lambda: any(report.at > long_after for report in store.health.roles()), fast)
    assert store.status().complete_until is None

    slow.send_signal(signal.SIGCONT)
    wait_for(lambda: store.status().counts.read == 1500, slow, fast)
    assert store.status().counts.accepted == store.rollups.totals(["*"]).sum() == 1500
    wait_for(lambda: store.status().minutes_from > start.timestamp(), slow, fast)


def test_an_interrupted_ingest_goes_on_where_it_stopped(commands, configure, topic):
    rows = [{"id": str(n), "text": "ok", "created_at": "2024-01-01T00:00:00Z"} for n in range(900)]
    archive = commands.folder / "posts.jsonl"
    archive.write_text("".join(json.dumps(row) + "\n" for row in rows) + '{"text": "cut')
    first = commands.start("ingest", archive, "--rate", 20)
    wait_for(topic.size, first)
    first.terminate()
    assert first.wait() == 130

    summary = json.loads(commands.run("ingest", archive, "--json").stdout)
    assert (summary["read"], summary["published"], summary["rejected"]) == (901, 900, 1)
    assert "cut" in (commands.folder / summary["rejected_file"]).read_text()
    assert sorted(int(json.loads(one.value)["id"]) for one in topic.records()) == list(range(900))


def test_every_fault_in_a_short_chaos_run(data, kafka_installed):
    command = [sys.executable, "-m", "benchmarks.chaos", "--posts", "15000"]
    command += ["--sealing-kills", "2"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("caught up") == 12
