"""Commands that start the long-running parts, and set them up."""

import os
import socket
import sys
from contextlib import suppress
from typing import Annotated

import typer
from typer import Argument, Option

import lookalike
from lookalike.cli.entry import BAD_INPUT
from lookalike.cli.invocation import invocation_of, opened
from lookalike.common import InputError

commands = typer.Typer()

LOOPBACK, API_PORT, INTERVAL = "127.0.0.1", 8000, 300

Host = Annotated[str, Option(metavar="ADDRESS", help="The address to listen on.")]
Port = Annotated[int, Option(min=1, max=65535, metavar="N", help="The port to listen on.")]
Interval = Annotated[
    float, Option(min=0, metavar="SECONDS", help="The time between updates of new events and changed seeds.")
]


@commands.command()
def worker(context: typer.Context, interval: Interval = INTERVAL) -> None:
    """Run queued and scheduled jobs, and keep seeds and vectors up to date."""
    root = lookalike.Workspace(invocation_of(context).folder).store.root
    os.execv(sys.executable, [sys.executable, "-P", "-m", "lookalike.jobs", str(root), str(interval)])


@commands.command()
def api(context: typer.Context, host: Host = LOOPBACK, port: Port = API_PORT) -> None:
    """Serve the HTTP API alone."""
    invocation, listener = invocation_of(context), listening_on(host, port)
    from lookalike.api import serve

    invocation.terminal.say(f"The API listens on {address_of(host, port)}")
    with suppress(KeyboardInterrupt):
        serve(lookalike.Workspace(invocation.folder), listener)


@commands.command()
def token(
    context: typer.Context, renew: Annotated[bool, Option("--renew", help="Replace the token with a new one.")] = False
) -> None:
    """Print the API's token, and nothing else."""
    from lookalike.access import token_of

    workspace, terminal = opened(context)
    found = token_of(workspace.store, renew=renew)
    terminal.say(found)
    terminal.result({"token": found})


@commands.command()
def check(
    context: typer.Context, repair: Annotated[bool, Option("--repair", help="Rebuild what can be rebuilt.")] = False
) -> None:
    """Find the workspace's lost and damaged files. The exit status is 2 if any remain."""
    workspace, terminal = opened(context)
    with terminal.working("Checking"):
        report = workspace.check(repair=repair)
    for line in [*report.repaired, *(problem.sentence() for problem in report.problems)]:
        terminal.say(line)
    terminal.result(report)
    if report.problems:
        raise typer.Exit(BAD_INPUT)
    terminal.say("The workspace is whole.")


@commands.command()
def database(context: typer.Context, url: Annotated[str, Argument(help="postgresql://USER@HOST/DATABASE")]) -> None:
    """Move the catalog and the queue to an empty PostgreSQL database. The workspace remembers the URL."""
    invocation = invocation_of(context)
    shown = lookalike.Workspace(invocation.folder, database=url).store.url.render_as_string()
    invocation.terminal.say(f"The workspace's database is {shown}")
    invocation.terminal.result({"database": shown})


def listening_on(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"Nothing can listen on {address_of(host, port)}: {error.strerror}.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
