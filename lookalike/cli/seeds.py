"""Commands for seeds."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from lookalike.cli import flags
from lookalike.cli.invocation import opened
from lookalike.cli.terminal import Terminal

if TYPE_CHECKING:
    from lookalike.ingest import MatchReport
    from lookalike.seeds import Seed

commands = typer.Typer(name="seed", help="Add and manage the lists to find look-alikes of.")

Name = Annotated[str, Argument(help="The seed's name.")]


@commands.command()
def add(
    context: typer.Context,
    name: Name,
    file: flags.People,
    replace: Annotated[bool, Option("--replace", help="Replace a seed of the same name.")] = False,
    column: flags.PersonColumn = None,
    value_column: flags.ValueColumn = None,
    unmatched: Annotated[Path | None, Option(metavar="FILE", help="Save the rows that did not match.")] = None,
    country: flags.Country = None,
    decimal: flags.Decimal = None,
) -> None:
    """Match a list against the base, and keep it as a seed."""
    workspace, terminal = opened(context)
    with terminal.working("Matching"):
        seed = workspace.add_seed(
            name,
            file,
            replace=replace,
            unmatched=unmatched,
            column=column,
            value_column=value_column,
            country=country,
            decimal=decimal,
        )
    show_seed(terminal, seed)
    terminal.result(seed.summary())


@commands.command()
def rule(
    context: typer.Context,
    name: Name,
    item: Annotated[list[str] | None, Option(metavar="ID|TITLE", help="Bought this item. May be repeated.")] = None,
    category: Annotated[list[str] | None, Option(metavar="NAME", help="Bought in this. May be repeated.")] = None,
    event_type: Annotated[list[str] | None, Option(metavar="TYPE", help="Count these, not purchases.")] = None,
    clicked: Annotated[list[str] | None, Option(metavar="ID|TITLE", help="Clicked the ad for this item.")] = None,
    days: Annotated[int | None, Option(metavar="N", help="Count only the last N days of the log.")] = None,
    top_spenders: Annotated[str | None, Option(metavar="N|P%", help="Keep those who spent the most.")] = None,
    where: flags.Where = None,
    replace: Annotated[bool, Option("--replace", help="Replace a seed of the same name.")] = False,
) -> None:
    """Keep the people who meet all the given conditions as a seed."""
    workspace, terminal = opened(context)
    events = {"items": item, "categories": category, "event_types": event_type, "clicked": clicked, "days": days}
    seed = workspace.add_rule_seed(name, replace=replace, top_spenders=top_spenders, where=where, **events)
    show_seed(terminal, seed)
    terminal.result(seed.summary())


@commands.command()
def append(
    context: typer.Context,
    name: Name,
    file: flags.People,
    column: flags.PersonColumn = None,
    value_column: flags.ValueColumn = None,
    country: flags.Country = None,
) -> None:
    """Add people to a seed."""
    workspace, terminal = opened(context)
    match = workspace.add_to_seed(name, file, column=column, value_column=value_column, country=country)
    show_change(terminal, workspace.seed(name), match)


@commands.command()
def remove(
    context: typer.Context,
    name: Name,
    file: flags.People,
    column: flags.PersonColumn = None,
    country: flags.Country = None,
) -> None:
    """Take people out of a seed."""
    workspace, terminal = opened(context)
    match = workspace.remove_from_seed(name, file, column=column, country=country)
    show_change(terminal, workspace.seed(name), match)


@commands.command("list")
def list_seeds(context: typer.Context) -> None:
    """List the seeds."""
    workspace, terminal = opened(context)
    seeds = workspace.seeds()
    terminal.table(("Seed", "People", "Added (UTC)"), [(s.name, s.size, f"{s.created_at:%F %R}") for s in seeds])
    if not seeds:
        terminal.say("There are no seeds yet. Add one with: lookalike seed add NAME FILE")
    terminal.result([seed.summary() for seed in seeds])


@commands.command()
def show(context: typer.Context, name: Name) -> None:
    """Show where a seed's people came from."""
    workspace, terminal = opened(context)
    seed = workspace.seed(name)
    show_seed(terminal, seed)
    terminal.result(seed.summary())


@commands.command()
def prepare(context: typer.Context, name: Name) -> None:
    """Build a seed's model now. Otherwise expand builds it."""
    workspace, terminal = opened(context)
    with terminal.working("Building the seed model"):
        workspace.prepare_seed(name)
    terminal.say(f"The seed {name} is ready to expand.")
    terminal.result({"prepared": name})


@commands.command()
def delete(context: typer.Context, name: Name) -> None:
    """Delete a seed that no audience uses or excludes."""
    workspace, terminal = opened(context)
    workspace.delete_seed(name)
    terminal.say(f"Deleted the seed {name}.")
    terminal.result({"deleted": name})


def show_change(terminal: Terminal, seed: Seed, match: MatchReport) -> None:
    terminal.say(f"{match.sentence()} The seed {seed.name} now has {seed.size:,} people.")
    terminal.warn(seed.warnings)
    terminal.result({"seed": seed.summary(), "match": match})


def show_seed(terminal: Terminal, seed: Seed) -> None:
    terminal.heading(f"Seed {seed.name}: {seed.size:,} people")
    terminal.say(f"  {seed.sentence()}")
    terminal.warn(seed.warnings)
