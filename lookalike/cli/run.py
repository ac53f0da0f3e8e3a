"""The whole job in one command."""

from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from typer import Option

import lookalike
from lookalike.audiences import ExpandOptions
from lookalike.cli import flags
from lookalike.cli.audiences import show_audience
from lookalike.cli.data import show_import
from lookalike.cli.exports import show_export
from lookalike.cli.invocation import check_files, invocation_of
from lookalike.cli.models import show_training
from lookalike.cli.seeds import show_seed
from lookalike.cluster import named_address
from lookalike.common import InputError, checked_name

commands = typer.Typer()


@commands.command()
def run(
    context: typer.Context,
    *,
    events: flags.Events = None,
    users: flags.Users = None,
    items: flags.Items = None,
    seed: Annotated[Path, Option(metavar="FILE", help="The people to find look-alikes of: ids, emails or phones.")],
    size: flags.Size,
    out: flags.Out,
    to: flags.To = None,
    seed_column: Annotated[str | None, Option(metavar="HEADER", help="The seed's column that names people.")] = None,
    column: flags.Columns = None,
    date_order: flags.DateOrder = None,
    decimal: flags.Decimal = None,
    country: flags.Country = None,
    timezone: flags.Timezone = None,
) -> None:
    """Go from your files to an audience file in one step.

    The workspace is temporary, unless -w names one to keep.
    """
    if not (events or users):
        raise InputError("Name the base with --events, --users or both.")
    ExpandOptions.of(size=size)
    check_paths([file for file in (events, users, items, seed) if file], out, to)
    reading = {"date_order": date_order, "decimal": decimal, "country": country, "timezone": timezone}
    columns, name = flags.column_overrides(column), name_for(seed)

    invocation = invocation_of(context)
    terminal, kept = invocation.terminal, invocation.chosen_folder
    if named_address() and not kept:
        raise InputError("On a Ray cluster, name a workspace that all nodes share with -w.")
    with nullcontext(str(kept)) if kept else TemporaryDirectory(prefix="lookalike-") as folder:
        workspace = lookalike.Workspace(folder)
        with terminal.working("Importing"):
            imported = workspace.import_data(events, users, items, columns=columns, **reading)
        show_import(terminal, imported)
        terminal.say()

        with terminal.working("Matching"):
            matched = workspace.add_seed(name, seed, replace=True, column=seed_column, country=country, decimal=decimal)
        show_seed(terminal, matched)
        terminal.say()

        with terminal.working("Training"):
            trained = workspace.train()
        show_training(terminal, trained)
        terminal.say()

        with terminal.working("Expanding"):
            audience = workspace.expand(name, size)
        shown = show_audience(terminal, audience)
        terminal.say()

        exported = workspace.export(audience.name, out, to)
        show_export(terminal, exported)
    terminal.result(
        {"import": imported, "seed": matched.summary(), "train": trained, "audience": shown, "export": exported}
    )


def check_paths(inputs: list[Path], out: Path, to: str | None) -> None:
    from lookalike.delivery import check_target

    check_files(*inputs)
    check_target(out, to)
    if out.expanduser().exists() and any(out.expanduser().samefile(file.expanduser()) for file in inputs):
        raise InputError(f"{out} is one of the input files. Name another file for --out.")


def name_for(seed: Path) -> str:
    try:
        return checked_name(seed.stem[:60])
    except InputError:
        return "seed"
