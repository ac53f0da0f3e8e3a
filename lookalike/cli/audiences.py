"""Commands that build, show and export audiences."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from lookalike.audiences import Contact
from lookalike.cli import experiments, flags
from lookalike.cli.invocation import opened
from lookalike.cli.queued import show_queued
from lookalike.cli.terminal import Terminal
from lookalike.scoring import Scorer

if TYPE_CHECKING:
    from lookalike.audiences import Audience

commands = typer.Typer()
stored = typer.Typer(name="audience", help="List, show, refresh, rename and delete audiences.")
commands.add_typer(stored)
commands.add_typer(experiments.commands)

Name = Annotated[str, Argument(help="The audience's name.")]
TOP = 10


@commands.command()
def expand(
    context: typer.Context,
    seed: Annotated[str, Argument(help="The seed's name.")],
    size: Annotated[str, Option(metavar="N|P%", help="A count, a percentage of the eligible, or a band: 1-5%.")],
    name: Annotated[str | None, Option("--name", metavar="NAME", help="Replaces an audience of this name.")] = None,
    exclude: Annotated[
        list[str] | None, Option(metavar="NAME", help="Leave out a seed's or an audience's people. May be repeated.")
    ] = None,
    where: flags.Where = None,
    has: Annotated[Contact | None, Option(help="Only people with these contact details.")] = None,
    holdout: Annotated[str | None, Option(metavar="P%", help="Keep a random share out of all exports.")] = None,
    for_item: Annotated[str | None, Option(metavar="ID", help="Order by the chance of a click on this item.")] = None,
    scorer: Annotated[Scorer | None, Option(help="One member of the blend alone, for comparison.")] = None,
    background: flags.Background = False,
) -> None:
    """Build an audience of the people who most resemble a seed."""
    workspace, terminal = opened(context)
    options: dict[str, Any] = {
        "exclude": exclude,
        "where": where,
        "has": has,
        "for_item": for_item,
        "holdout": holdout,
        "scorer": scorer,
    }
    if background:
        show_queued(workspace, terminal, workspace.jobs.expand(seed, size, name, **options))
        return
    with terminal.working("Expanding"):
        audience = workspace.expand(seed, size, name, **options)
    terminal.result(show_audience(terminal, audience))


@stored.command("list")
def list_audiences(context: typer.Context) -> None:
    """List the audiences, newest first."""
    workspace, terminal = opened(context)
    audiences = workspace.audiences()
    rows = [(each.name, each.row.seed, each.size, f"{each.row.created_at:%F %R}") for each in audiences]
    terminal.table(("Audience", "Seed", "People", "Built (UTC)"), rows)
    if not audiences:
        terminal.say("There are no audiences yet. Build one with: lookalike expand SEED --size 5%")
    terminal.result([audience.summary() for audience in audiences])


@stored.command()
def show(context: typer.Context, name: Name, top: flags.Top = TOP) -> None:
    """Show an audience and its best members."""
    workspace, terminal = opened(context)
    terminal.result(show_audience(terminal, workspace.audience(name), top))


@stored.command()
def refresh(context: typer.Context, name: Name) -> None:
    """Build an audience and its other bands again, with their own settings. Its holdout stays."""
    workspace, terminal = opened(context)
    with terminal.working("Expanding"):
        audience = workspace.refresh(name)
    terminal.result(show_audience(terminal, audience))


@stored.command()
def rename(context: typer.Context, name: Name, new_name: Annotated[str, Argument(help="Its new name.")]) -> None:
    """Rename an audience. Its holdout, schedule and export log follow."""
    workspace, terminal = opened(context)
    workspace.rename_audience(name, new_name)
    terminal.say(f"The audience {name} is now {new_name}.")
    terminal.result({"name": new_name})


@stored.command()
def delete(context: typer.Context, name: Name) -> None:
    """Delete an audience that no other excludes and whose experiment is not running. Exported files stay."""
    workspace, terminal = opened(context)
    workspace.delete_audience(name)
    terminal.say(f"Deleted the audience {name}.")
    terminal.result({"deleted": name})


def show_audience(terminal: Terminal, audience: Audience, top: int = TOP) -> dict[str, Any]:
    """Print it, and return the same facts for --json."""
    members, row = audience.members(), audience.row
    best = members.head(min(top, len(members)))
    terminal.heading(f"Audience {row.name}: {row.size:,} of {row.eligible:,} eligible people, like the seed {row.seed}")
    if audience.expected_clicks is not None:
        terminal.say(
            f"  Ordered by the chance of a click. One ad each should bring {audience.expected_clicks:,.1f} clicks."
        )
    if audience.experiment:
        terminal.say(f"  {audience.experiment.sentence()} {audience.power() or ''}".rstrip())
    if bands := audience.bands():
        terminal.say(f"  Built together with its other bands: {', '.join(bands)}.")
    if len(members) < row.size:
        terminal.say(f"  {len(members):,} of them may be reached today.")
    terminal.table(("Rank", "User", "Score"), best.select("rank", "user_id", "score").rows())
    if 0 < len(best) < len(members):
        terminal.say(f"  and {len(members) - len(best):,} more")
    terminal.warn(audience.warnings)
    return audience.summary() | {"reachable": len(members), "top": best.to_dicts()}
