"""Commands for people who opted out, or asked to be forgotten."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from lookalike.cli import flags
from lookalike.cli.invocation import opened
from lookalike.cli.terminal import Terminal

if TYPE_CHECKING:
    from lookalike.privacy.choices import ChoiceReport

commands = typer.Typer()


@commands.command()
def suppress(
    context: typer.Context, file: flags.People, column: flags.PersonColumn = None, country: flags.Country = None
) -> None:
    """Keep people out of all seeds, training, audiences and exports, for good."""
    workspace, terminal = opened(context)
    report = workspace.suppress(file, column=column, country=country)
    show_choice(terminal, "Suppressed", report)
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
) -> None:
    """Erase people from the workspace, and block their return. This cannot be undone."""
    workspace, terminal = opened(context)
    with terminal.working("Erasing"):
        report = workspace.forget(file, removals, column=column, country=country)
    show_choice(terminal, "Forgot", report)
    for written in report.removal_files:
        terminal.say(f"  Upload as a removal, then delete: {written}")
    terminal.result(report)


def show_choice(terminal: Terminal, done: str, report: ChoiceReport) -> None:
    terminal.heading(f"{done} {report.people:,} people, from {report.rows:,} rows")
    if report.strangers:
        terminal.say(f"  {report.strangers:,} row(s) name nobody known here. They hold for later imports too.")
    for note in report.notes:
        terminal.say(f"  {note}")
    terminal.warn(f"{count:,} row(s) had no effect: {reason}." for reason, count in report.unreadable.items())
