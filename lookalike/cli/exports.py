"""Commands that write files for ad platforms, and that record their upload."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from lookalike.cli import flags
from lookalike.cli.invocation import opened
from lookalike.cli.queued import show_queued
from lookalike.cli.terminal import Terminal
from lookalike.common import InputError
from lookalike.delivery import PhoneSpelling

if TYPE_CHECKING:
    from lookalike.delivery import ExportReport

commands = typer.Typer()

Changes = Annotated[bool, Option("--changes", help="Only the additions and removals that are pending.")]
Contacts = Annotated[bool, Option("--contacts", help="Add raw emails and phones to a csv or parquet file.")]
HashedPhones = Annotated[
    PhoneSpelling | None, Option(help="How phones that were imported as hashes were spelled. [default: with-plus]")
]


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
    hashed_phones: HashedPhones = None,
) -> None:
    """Write an audience's members who may be reached today."""
    if (audience is not None) + (seed is not None) + opt_outs != 1:
        raise InputError("Name one thing to export: an audience, --seed NAME or --opt-outs.")
    workspace, terminal = opened(context)
    options = {"changes": changes, "contacts": contacts, "hashed_phones": hashed_phones}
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
    hashed_phones: HashedPhones = None,
    background: flags.Background = False,
) -> None:
    """Write many audiences for many platforms, with a manifest."""
    workspace, terminal = opened(context)
    formats = [name.strip() for names in to for name in names.split(",")]
    options: dict[str, Any] = {
        "audiences": audiences,
        "to": formats,
        "changes": changes,
        "contacts": contacts,
        "hashed_phones": hashed_phones,
    }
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
    rows = [
        (
            r.id,
            f"{r.exported_at:%F %R}",
            r.kind,
            r.name,
            r.to,
            r.rows,
            r.added,
            r.removed,
            "yes" if r.uploaded_at else "",
        )
        for r in reports
    ]
    terminal.table(("Id", "When (UTC)", "Kind", "Name", "To", "People", "Added", "Removed", "Uploaded"), rows)
    if not reports:
        terminal.say("Nothing has been exported yet.")
    terminal.result(reports)


@commands.command()
def uploaded(
    context: typer.Context,
    export_id: Annotated[str, Argument(metavar="ID", help="The export's id.")],
    replaced: Annotated[bool, Option("--replaced", help="This full file replaced the platform's list.")] = False,
) -> None:
    """Confirm that an export was uploaded, so that later changes start from it."""
    workspace, terminal = opened(context)
    report = workspace.confirm_upload(export_id, replaced=replaced)
    terminal.say(f"Recorded the upload of {report.name} to {report.to}.")
    if report.removed and not (report.changes or replaced):
        terminal.say(f"  {report.removed:,} removal(s) stay pending, unless you add --replaced.")
    terminal.result(report)


def show_export(terminal: Terminal, report: ExportReport) -> None:
    terminal.heading(f"Wrote {report.rows:,} people to {', '.join(map(str, report.files))}")
    if report.removed or report.added != report.rows:
        terminal.say(f"  Pending for the platform: {report.added:,} added, {report.removed:,} removed")
    for reason, people in report.left_out.items():
        terminal.say(f"  Left out {people:,}: {reason}")
    if report.changes or report.removed:
        terminal.say(f"  Once it is uploaded: lookalike uploaded {report.id}")
    terminal.warn(report.warnings)
