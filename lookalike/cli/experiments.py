"""Commands that start, stop and measure experiments."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from lookalike.cli import flags
from lookalike.cli.invocation import opened

commands = typer.Typer()
experiments = typer.Typer(name="experiment", help="List, start and stop the experiments of audiences with holdouts.")
commands.add_typer(experiments)

Name = Annotated[str, Argument(help="An audience with a holdout.")]


@experiments.command("list")
def list_experiments(context: typer.Context) -> None:
    """List the experiments, newest audience first."""
    workspace, terminal = opened(context)
    found = workspace.experiments()
    for experiment in found:
        terminal.say(f"{experiment.audience}, with a holdout of {experiment.share:.0%}. {experiment.sentence()}")
    if not found:
        terminal.say("No audience has a holdout. Build one with: lookalike expand SEED --size 5% --holdout 10%")
    terminal.result(found)


@experiments.command()
def start(
    context: typer.Context,
    audience: Name,
    at: Annotated[
        str | None, Option(metavar="TIME", help="A date or a time. [default: the assumed start, or now]")
    ] = None,
    end: Annotated[str | None, Option(metavar="TIME", help="When to release the holdout.")] = None,
) -> None:
    """Set or confirm when the campaign starts, and when it ends. Times without an offset are in UTC."""
    workspace, terminal = opened(context)
    experiment = workspace.start_experiment(audience, at, end)
    terminal.say(experiment.sentence())
    terminal.result(experiment)


@experiments.command()
def stop(context: typer.Context, audience: Name) -> None:
    """End it now, and release its holdout for good. It can still be measured."""
    workspace, terminal = opened(context)
    experiment = workspace.stop_experiment(audience)
    terminal.say(experiment.sentence())
    terminal.result(experiment)


@commands.command()
def measure(
    context: typer.Context,
    audience: Annotated[str, Argument(help="An audience that was exported with a holdout.")],
    file: Annotated[Path, Argument(help="Everyone who converted, with optional times and values.")],
    window_days: Annotated[int | None, Option(metavar="N", help="Days after the start. [default: 30]")] = None,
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
    terminal.say(f"  Columns read: {'; '.join(f'{role}: {header}' for role, header in effect.columns.items())}")
    for reason, count in effect.not_counted.items():
        terminal.say(f"  Not counted, {count:,} row(s): {reason}")
    for note in effect.notes:
        terminal.say(f"  {note}")
    terminal.result(effect)
