"""Commands that write files for ad platforms, and that measure what came of them."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from lookalike.cli import flags
from lookalike.cli.invocation import opened
from lookalike.cli.queued import show_queued
from lookalike.cli.terminal import Terminal
from lookalike.errors import InputError

if TYPE_CHECKING:
    from lookalike.delivery import ExportReport

commands = typer.Typer()

Changes = Annotated[bool, Option("--changes", help="Only the additions and removals since the last export.")]
Contacts = Annotated[bool, Option("--contacts", help="Add raw emails and phones to a csv or parquet file.")]


@commands.command()
def export(
    context: typer.Context,
    audience: Annotated[str | None, Argument(help="The audience's name.")] = None,
    *,
    out: flags.Out,
    to: flags.To = None,
    seed: Annotated[str | None, Option(metavar="NAME", help="Export this seed instead, as an exclusion.")] = None,
    opt_outs: Annotated[bool, Option("--opt-outs", help="Export the suppressed people, as an exclusion.")] = False,
    changes: Changes = False,
    contacts: Contacts = False,
) -> None:
    """Write an audience's members who may be reached today."""
    if (audience is not None) + (seed is not None) + opt_outs != 1:
        raise InputError("Name one thing to export: an audience, --seed NAME or --opt-outs.")
    workspace, terminal = opened(context)
    options = {"changes": changes, "contacts": contacts}
    if audience is not None:
        report = workspace.export(audience, out, to, **options)
    elif seed is not None:
        report = workspace.export_seed(seed, out, to, **options)
    else:
        report = workspace.export_opt_outs(out, to, **options)
    show_export(terminal, report)
    terminal.result(report)


@commands.command("export-batch")
def export_batch(
    context: typer.Context,
    audiences: Annotated[list[str] | None, Argument(help="Their names. [default: all audiences]")] = None,
    *,
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the files and manifest.json.")],
    to: Annotated[list[str], Option(metavar="FORMAT", help="Repeat it, or list several: meta,google.")],
    changes: Changes = False,
    contacts: Contacts = False,
    background: flags.Background = False,
) -> None:
    """Write many audiences for many platforms, with a manifest."""
    workspace, terminal = opened(context)
    formats = [name.strip() for names in to for name in names.split(",")]
    options: dict[str, Any] = {"audiences": audiences, "to": formats, "changes": changes, "contacts": contacts}
    if background:
        show_queued(workspace, terminal, workspace.jobs.export_batch(out, **options))
        return
    with terminal.working("Exporting"):
        manifest = workspace.export_batch(out, **options)
    for report in manifest.exports:
        show_export(terminal, report)
    terminal.result(manifest)


@commands.command("exports")
def list_exports(context: typer.Context) -> None:
    """List past exports, newest first."""
    workspace, terminal = opened(context)
    reports = workspace.exports()
    rows = [(f"{r.exported_at:%F %R}", r.kind, r.name, r.to, r.rows, r.added, r.removed) for r in reports]
    terminal.table(("When (UTC)", "Kind", "Name", "To", "People", "Added", "Removed"), rows)
    if not reports:
        terminal.say("Nothing has been exported yet.")
    terminal.result(reports)


@commands.command()
def measure(
    context: typer.Context,
    audience: Annotated[str, Argument(help="An audience that was exported with a holdout.")],
    file: Annotated[Path, Argument(help="Everyone who converted, with optional times and values.")],
    window_days: Annotated[int | None, Option(metavar="N", help="Days after the export. [default: 30]")] = None,
    column: flags.PersonColumn = None,
    time_column: Annotated[str | None, Option(metavar="HEADER", help="The column of times.")] = None,
    value_column: flags.ValueColumn = None,
    date_order: flags.DateOrder = None,
    timezone: flags.Timezone = None,
    decimal: flags.Decimal = None,
    country: flags.Country = None,
) -> None:
    """Compare conversions among the exported people with those in the holdout."""
    workspace, terminal = opened(context)
    columns = {"column": column, "time_column": time_column, "value_column": value_column}
    reading = {"date_order": date_order, "timezone": timezone, "decimal": decimal, "country": country}
    effect = workspace.measure(audience, file, window_days=window_days, **columns, **reading)
    terminal.heading(effect.verdict)
    rows = [
        (
            name,
            arm.people,
            arm.converted,
            f"{arm.rate:.2%}",
            "-" if arm.value_per_person is None else arm.value_per_person,
        )
        for name, arm in (("Exported", effect.exported), ("Holdout", effect.holdout))
    ]
    terminal.table(("", "People", "Converted", "Rate", "Value per person"), rows)
    for reason, count in effect.not_counted.items():
        terminal.say(f"  Not counted, {count:,} row(s): {reason}")
    for note in effect.notes:
        terminal.say(f"  {note}")
    terminal.result(effect)


def show_export(terminal: Terminal, report: ExportReport) -> None:
    terminal.heading(f"Wrote {report.rows:,} people to {', '.join(map(str, report.files))}")
    if report.removed or report.added != report.rows:
        terminal.say(f"  Since the last export: {report.added:,} added, {report.removed:,} removed")
    for reason, people in report.left_out.items():
        terminal.say(f"  Left out {people:,}: {reason}")
    terminal.warn(report.warnings)
