"""One real server with a workspace in it, and each interface's way to ask it."""

import asyncio
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

import moodvane
from moodvane.core.config import Config
from moodvane.core.settings.dashboard import DashboardSettings
from moodvane.dashboard.server import serve


@pytest.fixture(scope="session")
def api_url(redis_url):
    with serve(Config(dashboard=DashboardSettings(port=0)), redis_url, "fire") as server:
        yield f"{server.url}/api/v1/"


@pytest.fixture
def http(api_url, fire):
    with httpx.Client(base_url=api_url, trust_env=False, timeout=120) as client:
        yield client


@pytest.fixture
def workspace(fire):
    with moodvane.open(redis=fire.url, workspace=fire.name) as opened:
        yield opened


@pytest.fixture
def assistant(fire):
    """Runs a coroutine function with the official client, connected to `moodvane mcp`."""
    from mcp import Client, StdioServerParameters

    words = ["-m", "moodvane.cli", "mcp", "--redis", fire.url, "--workspace", fire.name]

    async def connected(talk, **options):
        server = StdioServerParameters(command=sys.executable, args=words)
        async with Client(server, **options) as client:
            return await talk(client)

    # On a thread, since a browser's tests have an event loop running in this one.
    with ThreadPoolExecutor() as pool:
        yield lambda talk, **options: pool.submit(asyncio.run, connected(talk, **options)).result()
