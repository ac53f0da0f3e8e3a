"""Runs the dashboard, the API and a worker as processes that stop together."""

import ctypes
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from lookalike.common import InputError

GRACE_SECONDS = 10
PR_SET_PDEATHSIG = 1


@contextmanager
def started_together(parts: dict[str, list[object]]) -> Iterator[dict[str, subprocess.Popen[bytes]]]:
    """Each part is a module and its arguments."""
    running: dict[str, subprocess.Popen[bytes]] = {}
    try:
        for name, arguments in parts.items():
            command = [sys.executable, "-P", "-m", *map(str, arguments)]
            running[name] = subprocess.Popen(command, stdout=subprocess.DEVNULL, preexec_fn=tie_to_parent)
        yield running
    finally:
        stop(list(running.values()))


def tie_to_parent() -> None:
    """Only this command hears Ctrl-C; and on Linux, even killing it stops its parts."""
    os.setpgid(0, 0)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGTERM)


def is_listening(host: str, port: int) -> bool:
    with suppress(OSError), socket.create_connection((host, port), 1):
        return True
    return False


def pause_unless_stopped(running: dict[str, subprocess.Popen[bytes]]) -> None:
    time.sleep(0.2)
    for name, process in running.items():
        if process.poll() is not None:
            raise InputError(f"The {name} stopped, so the other parts were stopped too. The lines above may say why.")


def stop(processes: list[subprocess.Popen[bytes]]) -> None:
    for process in processes:
        process.terminate()
    for process in processes:
        try:
            process.wait(GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
