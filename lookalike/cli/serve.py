"""Starts the dashboard, the API and a worker, and stops them all together."""

import ctypes
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

import lookalike
from lookalike.access import checked_for
from lookalike.cli.invocation import invocation_of
from lookalike.cli.services import API_PORT, INTERVAL, LOOPBACK, Host, Interval, Port, address_of, listening_on
from lookalike.common import InputError

commands = typer.Typer()

DASHBOARD_PORT = 8501
GRACE_SECONDS = 10
PR_SET_PDEATHSIG = 1
EXPORTS_VARIABLE = "LOOKALIKE_EXPORTS"

Exports = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        envvar=EXPORTS_VARIABLE,
        help="The only folder that the dashboard may export to. [default: WORKSPACE-exports]",
    ),
]


@commands.command()
def serve(
    context: typer.Context,
    host: Host = LOOPBACK,
    port: Port = DASHBOARD_PORT,
    api_port: Port = API_PORT,
    interval: Interval = INTERVAL,
    exports: Exports = None,
) -> None:
    """Start the dashboard, the API and a worker. Ctrl-C stops them all."""
    invocation = invocation_of(context)
    checked_for(host, invocation.folder.expanduser())
    if exports:
        os.environ[EXPORTS_VARIABLE] = str(exports.expanduser().resolve())
    with listening_on(host, port), listening_on(host, api_port):
        root, terminal = lookalike.Workspace(invocation.folder).store.root, invocation.terminal
    parts: dict[str, list[object]] = {
        "dashboard": ["lookalike.app", root, host, port],
        "API": ["lookalike", "-w", root, "api", "--host", host, "--port", api_port],
        "worker": ["lookalike", "-w", root, "worker", "--interval", interval],
    }
    running: dict[str, subprocess.Popen[bytes]] = {}
    try:
        for name, arguments in parts.items():
            command = [sys.executable, "-P", "-m", *map(str, arguments)]
            running[name] = subprocess.Popen(command, stdout=subprocess.DEVNULL, preexec_fn=tie_to_parent)
        while not (is_listening(host, port) and is_listening(host, api_port)):
            pause_unless_stopped(running)
        terminal.heading(f"Open {address_of(host, port)} in your browser.")
        terminal.say(f"The API is at {address_of(host, api_port)}. Ctrl-C stops everything.")
        while True:
            pause_unless_stopped(running)
    except KeyboardInterrupt:
        terminal.say("Stopping.")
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
