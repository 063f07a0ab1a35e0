"""How a command stops on SIGTERM or Ctrl-C."""

import signal
import sys
import threading


def stop_event() -> threading.Event:
    """Set by SIGTERM or Ctrl-C. A second signal interrupts at once."""
    stop = threading.Event()

    def on_signal(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    signal.signal(signal.SIGINT, on_signal)
    signal.signal(signal.SIGTERM, on_signal)
    return stop


def exit_on_sigterm() -> None:
    """Lets `finally` blocks run, as they do after Ctrl-C."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
