"""What a command says when it leaves its work to a worker."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lookalike.cli.terminal import Terminal
from lookalike.cluster import named_address

if TYPE_CHECKING:
    from lookalike.store import Job
    from lookalike.workspace import Workspace


def show_queued(workspace: Workspace, terminal: Terminal, job: Job) -> None:
    terminal.say(f"Queued job {job.id}. Follow it with: lookalike jobs watch {job.id}")
    warn_without_worker(workspace, terminal)
    terminal.result(job)


def warn_without_worker(workspace: Workspace, terminal: Terminal) -> None:
    if named_address():
        terminal.warn(["A queued job runs on Ray only if its worker was started with the Ray address."])
    if not workspace.jobs.has_workers():
        terminal.warn(["No worker is running. Start one with: lookalike worker"])
