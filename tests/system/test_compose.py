"""docker-compose.yml, as far as it can be tried without a Docker engine."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from cluster.processes import free_port, get, stop, wait_for
from cluster.redis_process import RedisProcess

from moodvane.ingest.demo import DEMO_TOPICS
from moodvane.store.store import workspace_names

ROOT = Path(__file__).parents[2]
ROLES = ("ingest", "worker", "alerter", "dashboard")


@pytest.fixture(scope="module")
def project(needs, tmp_path_factory):
    """A folder in which `make up` has run, with a `docker` that only asks Compose for its plan."""
    compose = [shutil.which("docker-compose")]
    if not compose[0] and (docker := shutil.which("docker")):
        compose = [docker, "compose"]
    found = compose[0] and not subprocess.run([*compose, "version"], capture_output=True).returncode
    needs(found, "install Docker Compose to check docker-compose.yml")
    folder = tmp_path_factory.mktemp("project")
    for name in ("Makefile", "docker-compose.yml", "Dockerfile", "cli/moodvane.toml"):
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    (folder / "docker").write_text(
        f"#!/bin/sh\nexec {' '.join(compose)} config --format json > plan.json\n"
    )
    (folder / "docker").chmod(0o755)
    make_up(folder)
    return folder


def make_up(folder):
    path = f"{folder}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(["make", "up"], cwd=folder, env=os.environ | {"PATH": path}, check=True)


@pytest.fixture(scope="module")
def services(project):
    return json.loads((project / "plan.json").read_text())["services"]


def test_make_up_writes_private_passwords_once(project):
    written = (project / ".env").read_text()
    assert len(set(re.findall(r"^MOODVANE_\w+_PASSWORD=([0-9a-f]{32})$", written, re.M))) == 2
    assert (project / ".env").stat().st_mode & 0o077 == 0
    make_up(project)
    assert (project / ".env").read_text() == written


def test_every_service_is_checked_and_published_on_loopback_only(services):
    assert set(services) == {"kafka", "redis", *ROLES}
    assert all(service["healthcheck"]["test"] for service in services.values())
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert {port["host_ip"] for port in ports} == {"127.0.0.1"}


def test_the_broker_is_the_version_that_is_tested(services):
    version = services["kafka"]["image"].split(":")[1]
    assert f"<version>{version}</version>" in (ROOT / "tests/cluster/pom.xml").read_text()


def test_its_commands_run_as_processes(project, services, broker, commands, tmp_path):
    """Only addresses differ, since the processes share one machine and stay on its loopback."""
    shutil.copy(project / "moodvane.toml", commands.folder)
    password = services["redis"]["command"][-1]
    with RedisProcess(tmp_path / "redis", password) as redis:
        page, started = free_port(), {}
        for role in ROLES:
            local = {"kafka:19092": broker.address, "0.0.0.0": "127.0.0.1", "8501": page}
            local["9100"] = port = free_port()
            commands.environment |= {
                name: value.replace("redis:6379", redis.url.split("@")[1])
                for name, value in services[role]["environment"].items()
            }
            started[port] = commands.start(*(local.get(w, w) for w in services[role]["command"]))

        for port in started:
            wait_for(lambda port=port: get(port, "/health")[0] == 200, *started.values())
        store = redis.store("demo")
        wait_for(lambda: store.status().counts.accepted > 1000, *started.values())
        assert store.rollups.totals([topic.name for topic in DEMO_TOPICS]).sum() > 100
        assert workspace_names(redis.client) == ["demo"]
        assert store.folder().address == str(commands.folder / ".moodvane/workspaces/demo/posts")
        assert get(page, "/_stcore/health")[0] == 200
        for process in started.values():
            stop(process)
