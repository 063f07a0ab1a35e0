"""Runs the embedded server for as long as any process uses it.

Every user holds a shared lock, which the system releases however that user dies. This small
program, started as a script in a session of its own, stops the server once it can have the lock.
"""

import fcntl
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

STOP_SECONDS = 30


def keep(users: Path, socket_folder: str, server_lock: int, command: list[str]) -> None:
    server = subprocess.Popen(command, pass_fds=[server_lock])
    signal.signal(signal.SIGTERM, lambda *_: server.terminate())

    def stop_when_unused() -> None:
        with users.open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            server.terminate()
            try:
                server.wait(STOP_SECONDS)
            except subprocess.TimeoutExpired:
                server.kill()
                server.wait()

    threading.Thread(target=stop_when_unused, daemon=True).start()
    server.wait()
    shutil.rmtree(socket_folder, ignore_errors=True)


if __name__ == "__main__":
    keep(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]), sys.argv[4:])
