"""Commands for background jobs and schedules."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from lookalike.cli.exports import Changes, HashedPhones
from lookalike.cli.invocation import opened
from lookalike.cli.queued import show_queued, warn_without_worker
from lookalike.cli.terminal import Terminal
from lookalike.common import InputError, progress

if TYPE_CHECKING:
    from lookalike.store import Job, Schedule
    from lookalike.workspace import Workspace

commands = typer.Typer()
jobs = typer.Typer(name="jobs", help="List, watch, cancel and retry background jobs.")
schedules = typer.Typer(name="schedule", help="Retrain, or refresh and export, at set times.")
commands.add_typer(jobs)
commands.add_typer(schedules)

Id = Annotated[str, Argument(metavar="ID", help="The job's id.")]
Every = Annotated[str, Option(metavar="WHEN", help="hourly, daily, weekly, monthly, or a cron line.")]
Zone = Annotated[str, Option("--timezone", metavar="NAME", help="The time zone of WHEN, such as Europe/Berlin.")]


@jobs.callback(invoke_without_command=True)
def list_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_jobs(context)


@jobs.command("list")
def list_jobs(context: typer.Context) -> None:
    """List the latest jobs."""
    workspace, terminal = opened(context)
    found = workspace.jobs.recent()
    rows = [(j.id, j.request.kind, j.request.subject, f"{j.created_at:%F %R}", j.status, state_of(j)) for j in found]
    terminal.table(("Id", "Kind", "Of", "Queued (UTC)", "Status", ""), rows)
    if not found:
        terminal.say("There are no jobs. Add --background to import, train, expand, export-batch or ctr train.")
    if not all(job.finished for job in found):
        warn_without_worker(workspace, terminal)
    terminal.result(found)


@jobs.command()
def watch(context: typer.Context, job_id: Id) -> None:
    """Follow a job until it ends."""
    workspace, terminal = opened(context)
    if not workspace.jobs.get(job_id).finished:
        warn_without_worker(workspace, terminal)
    with terminal.working("Waiting"):
        while not (job := workspace.jobs.wait(job_id, 0.2)).finished:
            progress.report(job.stage or "Waiting", job.progress)
    if job.status != "done":
        raise InputError(job.error or "The job was cancelled.")
    terminal.say(f"Job {job.id} ({job.request.kind}) is done.")
    terminal.result(job)


@jobs.command()
def cancel(context: typer.Context, job_id: Id) -> None:
    """Stop a job. What it had not yet published is dropped."""
    workspace, terminal = opened(context)
    job = workspace.jobs.cancel(job_id)
    terminal.say(f"Cancelled job {job.id}.")
    terminal.result(job)


@jobs.command()
def retry(context: typer.Context, job_id: Id) -> None:
    """Queue a failed or cancelled job again."""
    workspace, terminal = opened(context)
    show_queued(workspace, terminal, workspace.jobs.retry(job_id))


@schedules.command()
def retrain(context: typer.Context, every: Every, timezone: Zone = "UTC") -> None:
    """Train again, with the options of the last training."""
    workspace, terminal = opened(context)
    show_schedules(workspace, terminal, [workspace.jobs.schedule_training(every, timezone)])


@schedules.command()
def refresh(
    context: typer.Context,
    audience: Annotated[str, Argument(help="The audience's name.")],
    every: Every,
    out: Annotated[Path | None, Option(metavar="DIR", help="Export it to this folder each time.")] = None,
    to: Annotated[list[str] | None, Option(metavar="FORMAT", help="May be repeated.")] = None,
    changes: Changes = False,
    hashed_phones: HashedPhones = None,
    timezone: Zone = "UTC",
) -> None:
    """Build an audience again, and export it."""
    if (to or changes) and not out:
        raise InputError("Name the folder for the files with --out.")
    workspace, terminal = opened(context)
    schedule = workspace.jobs.schedule_refresh(
        audience, every, out, timezone=timezone, to=to, changes=changes, hashed_phones=hashed_phones
    )
    show_schedules(workspace, terminal, [schedule])


@schedules.command("list")
def list_schedules(context: typer.Context) -> None:
    """List the schedules."""
    workspace, terminal = opened(context)
    show_schedules(workspace, terminal, workspace.jobs.schedules())


@schedules.command()
def delete(context: typer.Context, name: Annotated[str, Argument(help="As in the list.")]) -> None:
    """End a schedule."""
    workspace, terminal = opened(context)
    workspace.jobs.unschedule(name)
    terminal.say(f"Deleted the schedule {name}.")
    terminal.result({"deleted": name})


def show_schedules(workspace: Workspace, terminal: Terminal, found: list[Schedule]) -> None:
    rows = [(s.name, s.cron, s.timezone, next_run_of(s), s.request.arguments.get("folder", "")) for s in found]
    terminal.table(("Schedule", "When (cron)", "Time zone", "Next run", "Folder"), rows)
    if found:
        warn_without_worker(workspace, terminal)
    else:
        terminal.say("There are no schedules.")
    terminal.result(found)


def next_run_of(schedule: Schedule) -> str:
    return f"{schedule.next_run:%F %R}" if schedule.next_run else "never"


def state_of(job: Job) -> str:
    return f"{job.stage} {job.progress:.0%}" if job.status == "running" else job.error or ""
