"""Commands that bring data in."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

import lookalike
from lookalike.cli import flags
from lookalike.cli.invocation import check_files, invocation_of, opened
from lookalike.cli.queued import show_queued
from lookalike.cli.terminal import Terminal
from lookalike.common import InputError

if TYPE_CHECKING:
    from lookalike.ingest import ImportReport, Preview, Totals

commands = typer.Typer()


@commands.command("import")
def import_data(
    context: typer.Context,
    events: flags.Events = None,
    users: flags.Users = None,
    items: flags.Items = None,
    impressions: flags.Impressions = None,
    replace: Annotated[bool, typer.Option("--replace", help="Replace the tables, instead of adding to them.")] = False,
    column: flags.Columns = None,
    date_order: flags.DateOrder = None,
    decimal: flags.Decimal = None,
    country: flags.Country = None,
    timezone: flags.Timezone = None,
    exported_at: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="When the orders were exported, if they seem older than they are."),
    ] = None,
    preview: Annotated[bool, typer.Option("--preview", help="Show how the files would be read, and stop.")] = False,
    background: flags.Background = False,
) -> None:
    """Add files to the workspace, which is created if it is new."""
    from lookalike.ingest import ImportOptions

    if not (events or users or items or impressions):
        raise InputError("Name a file to import with --events, --users, --items or --impressions.")
    check_files(events, users, items, impressions)
    options = ImportOptions.of(
        replace=replace,
        columns=flags.column_overrides(column),
        date_order=date_order,
        decimal=decimal,
        country=country,
        timezone=timezone,
        exported_at=exported_at,
    )
    invocation = invocation_of(context)
    workspace, terminal = lookalike.Workspace(invocation.folder), invocation.terminal
    given = options.model_dump(exclude_unset=True)
    if preview:
        files = {"events": events, "users": users, "items": items, "impressions": impressions}
        seen = {table: workspace.preview(file, table, **given) for table, file in files.items() if file}
        for table, each in seen.items():
            show_preview(terminal, table, each)
        terminal.result({table: each.model_dump(exclude={"rows"}) for table, each in seen.items()})
        return
    if background:
        show_queued(workspace, terminal, workspace.jobs.import_data(events, users, items, impressions, **given))
        return
    with terminal.working("Importing"):
        report = workspace.import_data(events, users, items, impressions, **given)
    show_import(terminal, report)
    terminal.result(report)


@commands.command("imports")
def list_imports(context: typer.Context) -> None:
    """List the imports, oldest first."""
    workspace, terminal = opened(context)
    imports = workspace.imports()
    rows = [
        (each.id, f"{each.recorded_at:%F %R}", entry.table + " (replaced)" * entry.replace, entry.file, entry.rows)
        for each in imports
        for entry in each.files
    ]
    terminal.table(("Id", "When (UTC)", "Table", "File", "Rows"), rows)
    if not imports:
        terminal.say("Nothing has been imported yet.")
    terminal.result(imports)


@commands.command("undo-import")
def undo_import(
    context: typer.Context, import_id: Annotated[str, typer.Argument(metavar="ID", help="As `imports` lists it.")]
) -> None:
    """Take any import back. Refusals, opt-outs and erasures stay."""
    workspace, terminal = opened(context)
    with terminal.working("Undoing"):
        left = workspace.undo_import(import_id)
    terminal.say(f"Undid import {import_id}. The workspace holds {totals(left)}.")
    terminal.result(left)


def show_preview(terminal: Terminal, table: str, seen: Preview) -> None:
    terminal.heading(f"The {table} would be read like this")
    terminal.table(("Column", "Read from"), list(seen.mapping.items()))
    for note in seen.notes:
        terminal.say(f"  {note}")
    terminal.warn(filter(None, [seen.problem]))


def show_import(terminal: Terminal, report: ImportReport) -> None:
    for file in report.files:
        counts = f"{file.rows:,} rows, {file.added:,} added" + (f", {file.updated:,} updated" if file.updated else "")
        terminal.heading(f"Imported {file.table} from {file.file}: {counts}")
        terminal.table(("Column", "Read from"), list(file.mapping.items()))
        if file.other_columns:
            terminal.say(f"  Other columns: {', '.join(file.other_columns)}")
        for reason, rows in file.skipped.items():
            terminal.say(f"  Skipped {rows:,}: {reason}")
        for note in file.notes:
            terminal.say(f"  {note}")
        terminal.say()
    terminal.say(f"The workspace holds {totals(report)}.")


def totals(report: Totals) -> str:
    counts = f"{report.users:,} people, {report.items:,} items and {report.events:,} events"
    if report.first_event and report.last_event:
        return f"{counts} from {report.first_event:%Y-%m-%d} to {report.last_event:%Y-%m-%d}"
    return counts
