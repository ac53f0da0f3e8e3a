"""Commands that train the model and query it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from lookalike.cli import flags
from lookalike.cli.invocation import opened
from lookalike.cli.queued import show_queued
from lookalike.cli.terminal import Terminal
from lookalike.cluster import Device
from lookalike.embedding import Merge, Negatives

if TYPE_CHECKING:
    from lookalike.scoring import TrainReport

commands = typer.Typer()


@commands.command()
def train(
    context: typer.Context,
    exclude: flags.Exclude = None,
    allow_sensitive: flags.AllowSensitive = None,
    merge: Annotated[Merge | None, Option(help="How a person's fields become one vector.")] = None,
    negatives: Annotated[
        Negatives | None, Option(help="Draw negatives for a whole batch, or for each positive.")
    ] = None,
    max_epochs: Annotated[int | None, Option(metavar="N", help="Stop here, if held-out data has not.")] = None,
    device: Annotated[Device | None, Option(help="auto takes a GPU if there is one.")] = None,
    random_seed: Annotated[int | None, Option(metavar="N", help="Start from other random numbers.")] = None,
    background: flags.Background = False,
) -> None:
    """Learn a vector for each person. No option is needed."""
    workspace, terminal = opened(context)
    options: dict[str, Any] = {
        "exclude": exclude,
        "allow_sensitive": allow_sensitive,
        "merge": merge,
        "negatives": negatives,
        "max_epochs": max_epochs,
        "device": device,
        "random_seed": random_seed,
    }
    if background:
        show_queued(workspace, terminal, workspace.jobs.train(**options))
        return
    with terminal.working("Training"):
        report = workspace.train(**options)
    show_training(terminal, report)
    terminal.result(report)


@commands.command()
def similar(context: typer.Context, user: Annotated[str, Argument(help="A user id.")], top: flags.Top = 10) -> None:
    """List the people nearest to one person."""
    workspace, terminal = opened(context)
    nearest = workspace.similar(user, top)
    terminal.heading(f"Nearest to {user}")
    terminal.table(("User", "Similarity"), nearest.select("user_id", "similarity").rows())
    terminal.result(nearest.to_dicts())


def show_training(terminal: Terminal, report: TrainReport) -> None:
    terminal.heading(f"Trained on {report.people:,} people and {report.items:,} items")
    terminal.say(f"  {report.epochs} epochs in {report.seconds:.0f} s on {report.device}")
    if report.used:
        terminal.say(f"  Learned from: {', '.join(report.used)}")
    for column, reason in report.left_out.items():
        terminal.say(f"  Left out {column}: {reason}")
