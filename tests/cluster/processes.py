"""Running `moodvane` commands as real processes, and waiting for what they do."""

import os
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path

MOODVANE = Path(sys.executable).with_name("moodvane")


class Commands:
    """Runs commands in one folder, each with a log there. Leaving it kills those that remain."""

    def __init__(self, folder, program=MOODVANE):
        self.folder, self.program, self.started = folder, program, []
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith("MOODVANE_")}

    def start(self, *arguments):
        log = self.folder / f"{len(self.started)}-{arguments[0]}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                [self.program, *map(str, arguments)],
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        process.log = log
        self.started.append(process)
        return process

    def run(self, *arguments, status=0):
        """What the command printed, once it has ended with this status."""
        done = subprocess.run(
            [self.program, *map(str, arguments)],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=1200,
        )
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.started:
            process.kill()
            process.wait()


def stop(process):
    """Asks a command to end, and checks that it does so cleanly."""
    process.terminate()
    assert process.wait(120) == 0, process.log.read_text()
    assert "Traceback" not in process.log.read_text(), process.log.read_text()


def wait_for(condition, *alive, pause=0.1):
    """The condition's first true value. Fails at once if one of the `alive` commands ends."""
    deadline = time.monotonic() + 300
    while not (value := condition()):
        for process in alive:
            assert process.poll() is None, process.log.read_text()
        assert time.monotonic() < deadline, "\n".join(["timed out"] + [_tail(p) for p in alive])
        time.sleep(pause)
    return value


def _tail(process):
    return process.log.read_text()[-1500:]


def get(port, path):
    """The status and body from a port of this machine. The status is 0 if nothing listens."""
    try:
        with urllib.request.urlopen(f"http://127.0.0.1:{port}{path}", timeout=60) as answer:
            return answer.status, answer.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()
    except OSError:
        return 0, ""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def make_certificate(folder):
    """A self-signed certificate for 127.0.0.1, which is also its own authority, and its key."""
    cert, key = folder / "cert.pem", folder / "key.pem"
    request = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -days 2"
    names = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    command = [*request.split(), *names, "-out", cert, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    return cert, key
