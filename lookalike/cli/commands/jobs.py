"""Commands for background jobs and schedules."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from lookalike.cli import flags
from lookalike.cli.command import Commands, Invocation
from lookalike.cli.terminal import Terminal
from lookalike.cluster import named_address
from lookalike.common import InputError, progress
from lookalike.delivery import BatchOptions

if TYPE_CHECKING:
    from lookalike import Job, Schedule, Workspace

commands = Commands()
jobs = Commands(name="jobs", help="List, watch, cancel and retry background jobs.")
schedules = Commands(name="schedule", help="Sync, retrain, or refresh and export, at set times.")
commands.add_typer(jobs)
commands.add_typer(schedules)

Id = Annotated[str, Argument(metavar="ID", help="The job's id.")]
Every = Annotated[str, Option(metavar="WHEN", help="hourly, daily, weekly, monthly, or a cron line.")]
Zone = Annotated[str, Option("--timezone", metavar="NAME", help="The time zone of WHEN, such as Europe/Berlin.")]


@jobs.callback(invoke_without_command=True)
def list_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        invocation: Invocation = context.obj
        invocation.terminal.result(list_jobs(invocation.existing_workspace(), invocation.terminal))


@jobs.add("list")
def list_jobs(workspace: Workspace, terminal: Terminal) -> object:
    """List the latest jobs."""
    found = workspace.jobs.recent()
    rows = [(j.id, j.request.kind, j.request.subject, f"{j.created_at:%F %R}", j.status, state_of(j)) for j in found]
    if_empty = "There are no jobs. Add --background to import, train, expand, export-batch or ctr train."
    terminal.table(("Id", "Kind", "Of", "Queued (UTC)", "Status", ""), rows, if_empty)
    if not all(job.finished for job in found):
        warn_without_worker(workspace, terminal)
    return found


@jobs.add("watch")
def watch(workspace: Workspace, terminal: Terminal, job_id: Id) -> object:
    """Follow a job until it ends."""
    if not workspace.jobs.get(job_id).finished:
        warn_without_worker(workspace, terminal)
    with terminal.working("Waiting"):
        while not (job := workspace.jobs.wait(job_id, 0.2)).finished:
            progress.report(job.stage or "Waiting", job.progress)
    if job.status != "done":
        raise InputError(job.error or "The job was cancelled.")
    terminal.say(f"Job {job.id} ({job.request.kind}) is done.")
    return job


@jobs.add("cancel")
def cancel(workspace: Workspace, terminal: Terminal, job_id: Id) -> object:
    """Stop a job. What it had not yet published is dropped."""
    job = workspace.jobs.cancel(job_id)
    terminal.say(f"Cancelled job {job.id}.")
    return job


@jobs.add("retry")
def retry(workspace: Workspace, terminal: Terminal, job_id: Id) -> object:
    """Queue a failed or cancelled job again."""
    return show_queued(workspace, terminal, workspace.jobs.retry(job_id))


@schedules.add("retrain")
def retrain(workspace: Workspace, terminal: Terminal, every: Every, timezone: Zone = "UTC") -> object:
    """Train again, with the options of the last training."""
    return show_schedules(workspace, terminal, [workspace.jobs.schedule_training(every, timezone)])


@schedules.add("sync")
def sync(
    workspace: Workspace,
    terminal: Terminal,
    source: Annotated[str, Argument(help="The source's name.")],
    every: Every,
    timezone: Zone = "UTC",
) -> object:
    """Sync a source."""
    return show_schedules(workspace, terminal, [workspace.jobs.schedule_sync(source, every, timezone)])


@schedules.add("refresh", flags.of(BatchOptions, "to", "changes", "hashed_phones"))
def refresh(
    workspace: Workspace,
    terminal: Terminal,
    audience: flags.AudienceName,
    every: Every,
    out: Annotated[Path | None, Option(metavar="DIR", help="Export it to this folder each time.")] = None,
    source: Annotated[str | None, Option(metavar="NAME", help="Write it to this source's database each time.")] = None,
    table: Annotated[str | None, Option("--table", metavar="TABLE", help="The table in that database.")] = None,
    timezone: Zone = "UTC",
    **options: Any,
) -> object:
    """Build an audience again, and export it."""
    if (options["to"] or options["changes"]) and not out:
        raise InputError("Name the folder for the files with --out.")
    options = flags.with_formats(options) | {"timezone": timezone, "source": source, "table": table}
    schedule = workspace.jobs.schedule_refresh(audience, every, out, **options)
    return show_schedules(workspace, terminal, [schedule])


@schedules.add("list")
def list_schedules(workspace: Workspace, terminal: Terminal) -> object:
    """List the schedules."""
    return show_schedules(workspace, terminal, workspace.jobs.schedules())


@schedules.add("delete")
def delete(workspace: Workspace, terminal: Terminal, name: Annotated[str, Argument(help="As in the list.")]) -> object:
    """End a schedule."""
    workspace.jobs.unschedule(name)
    terminal.say(f"Deleted the schedule {name}.")
    return {"deleted": name}


def show_schedules(workspace: Workspace, terminal: Terminal, found: list[Schedule]) -> list[Schedule]:
    rows = [(s.name, s.cron, s.timezone, next_run_of(s), s.request.arguments.get("folder", "")) for s in found]
    terminal.table(("Schedule", "When (cron)", "Time zone", "Next run", "Folder"), rows, "There are no schedules.")
    if found:
        warn_without_worker(workspace, terminal)
    return found


def show_queued(workspace: Workspace, terminal: Terminal, job: Job) -> Job:
    terminal.say(f"Queued job {job.id}. Follow it with: lookalike jobs watch {job.id}")
    warn_without_worker(workspace, terminal)
    return job


def warn_without_worker(workspace: Workspace, terminal: Terminal) -> None:
    if named_address():
        terminal.warn(["A queued job runs on Ray only if its worker was started with the Ray address."])
    if not workspace.jobs.has_workers():
        terminal.warn(["No worker is running. Start one with: lookalike worker"])


def next_run_of(schedule: Schedule) -> str:
    return f"{schedule.next_run:%F %R}" if schedule.next_run else "never"


def state_of(job: Job) -> str:
    return f"{job.stage} {job.progress:.0%}" if job.status == "running" else job.error or ""
