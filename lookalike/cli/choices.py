"""Commands for people who opted out, opted in again, or asked to be forgotten."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from lookalike.cli import flags
from lookalike.cli.invocation import opened
from lookalike.cli.terminal import Terminal

if TYPE_CHECKING:
    from lookalike.privacy import ChoiceReport
    from lookalike.workspace import Workspace

commands = typer.Typer()

Confirm = Annotated[bool, Option("--confirm", help="Go on although the list names a large share of your people.")]
SkipUnreadable = Annotated[bool, Option("--skip-unreadable", help="Go on although some rows cannot be read.")]


@commands.command()
def suppress(
    context: typer.Context,
    file: flags.People,
    column: flags.PersonColumn = None,
    country: flags.Country = None,
    confirm: Confirm = False,
    skip_unreadable: SkipUnreadable = False,
) -> None:
    """Keep people out of all seeds, training, audiences and exports."""
    workspace, terminal = opened(context)
    options = asked(workspace, file, confirm, column=column, country=country, skip_unreadable=skip_unreadable)
    show_choice(terminal, "Suppressed", report := workspace.suppress(file, **options))
    terminal.result(report)


@commands.command("opt-in")
def opt_in(
    context: typer.Context,
    file: flags.People,
    column: flags.PersonColumn = None,
    country: flags.Country = None,
    confirm: Confirm = False,
    skip_unreadable: SkipUnreadable = False,
) -> None:
    """Record that people have agreed again. This lifts their refusals and opt-outs, but no erasure."""
    workspace, terminal = opened(context)
    options = asked(workspace, file, confirm, column=column, country=country, skip_unreadable=skip_unreadable)
    show_choice(terminal, "Opted in", report := workspace.opt_in(file, **options))
    terminal.result(report)


@commands.command()
def forget(
    context: typer.Context,
    file: flags.People,
    removals: Annotated[
        Path | None, Option(metavar="DIR", help="Where the platforms' removal files go. [default: beside the list]")
    ] = None,
    column: flags.PersonColumn = None,
    country: flags.Country = None,
    confirm: Confirm = False,
    skip_unreadable: SkipUnreadable = False,
) -> None:
    """Erase people from the workspace, and block their return. This cannot be undone."""
    workspace, terminal = opened(context)
    options = asked(workspace, file, confirm, column=column, country=country, skip_unreadable=skip_unreadable)
    with terminal.working("Erasing"):
        report = workspace.forget(file, removals, **options)
    show_choice(terminal, "Forgot", report)
    for removal in workspace.removals():
        terminal.say(f"  Upload as a removal, then delete: {removal.file}")
    terminal.result(report)


@commands.command("removals")
def list_removals(
    context: typer.Context,
    done: Annotated[
        list[str] | None, Option(metavar="NAME", help="Delete a file that has been uploaded. May be repeated.")
    ] = None,
) -> None:
    """List the erasures' removal files that have yet to be uploaded."""
    workspace, terminal = opened(context)
    for name in done or []:
        workspace.finish_removal(Path(name).name)
    pending = workspace.removals()
    terminal.heading(f"{len(pending):,} removal file(s) wait to be uploaded")
    rows = [(removal.to, f"{removal.created_at:%Y-%m-%d %H:%M}", str(removal.file)) for removal in pending]
    terminal.table(["For", "Written (UTC)", "File"], rows)
    terminal.result(pending)


def asked(workspace: Workspace, file: Path, confirm: bool, **options: Any) -> dict[str, Any]:
    """The options, with the answer of whoever sits at the terminal if the list needs a confirmation."""
    if not confirm and sys.stdin and sys.stdin.isatty():
        preview = workspace.preview_choice(file, **options)
        if preview.question and (options["skip_unreadable"] or not preview.problem):
            confirm = typer.confirm(f"{preview.question} Go on?", err=True)
    return options | {"confirm": confirm}


def show_choice(terminal: Terminal, done: str, report: ChoiceReport) -> None:
    terminal.heading(f"{done} {report.people:,} people, from {report.rows:,} rows")
    if report.strangers:
        terminal.say(f"  {report.strangers:,} row(s) name nobody known here. They hold for later imports too.")
    for note in report.notes:
        terminal.say(f"  {note}")
    terminal.warn(f"{count:,} row(s) were skipped: {reason}." for reason, count in report.unreadable.items())
