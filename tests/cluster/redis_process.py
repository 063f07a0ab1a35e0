"""A Redis server on a loopback port, which can be killed and started again."""

import shutil
import subprocess

from redis import RedisError

from moodvane.core.settings.store import StoreSettings
from moodvane.store.embedded.server import server_binary
from moodvane.store.store import Store, connect

from .processes import free_port, make_certificate, wait_for


class RedisProcess:
    """Redis itself where it is installed, and else the Valkey that Moodvane embeds."""

    def __init__(self, folder, password="", tls=False):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, port = folder, free_port()
        self.options = {"bind": "127.0.0.1", "port": port, "requirepass": password, "save": ""}
        self.options |= {"appendonly": "yes", "auto-aof-rewrite-percentage": 0}
        self.url = f"redis://{f':{password}@' if password else ''}127.0.0.1:{port}"
        if tls:
            cert, key = make_certificate(folder)
            self.options |= {"port": 0, "tls-port": port, "tls-auth-clients": "no"}
            self.options |= {"tls-cert-file": cert, "tls-key-file": key}
            self.url = f"{self.url.replace('redis', 'rediss', 1)}?ssl_ca_certs={cert}"
        self.client = connect(self.url)

    def store(self, workspace="live"):
        return Store(self.client, workspace, StoreSettings())

    def start(self):
        command = [shutil.which("redis-server") or server_binary()]
        for name, value in self.options.items():
            command += [f"--{name}", str(value)]
        log = self.folder / "redis.log"
        with log.open("a") as output:
            self.process = subprocess.Popen(command, cwd=self.folder, stdout=output, stderr=output)
        self.process.log = log
        wait_for(self._answers, self.process)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def append_only_file(self):
        (path,) = self.folder.glob("appendonlydir/*.incr.aof")
        return path

    def _answers(self):
        try:
            return self.client.ping()
        except RedisError:
            return False

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.client.close()
        self.kill()
