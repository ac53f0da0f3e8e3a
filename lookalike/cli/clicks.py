"""Commands for click models."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from lookalike.cli import flags
from lookalike.cli.invocation import opened
from lookalike.cli.queued import show_queued
from lookalike.cli.terminal import Terminal
from lookalike.cluster import Device
from lookalike.common import InputError
from lookalike.ctr import ModelName

if TYPE_CHECKING:
    from lookalike.ctr import ClickReport

commands = typer.Typer(name="ctr", help="Train, compare and use click models.")

Model = Annotated[ModelName | None, Option(help="[default: the best on validation]")]
User = Annotated[str, Argument(help="A user id.")]


@commands.command()
def train(
    context: typer.Context,
    model: Annotated[ModelName | None, Argument(help="[default: din, or dlrm on a log without histories]")] = None,
    history: Annotated[int | None, Option(metavar="N", help="How many past events a row sees.")] = None,
    dice: Annotated[bool | None, Option(help="DIN's activation; PReLU without it.")] = None,
    regularise: Annotated[bool | None, Option(help="Mini-batch-aware L2 on the embeddings.")] = None,
    blocks: Annotated[int | None, Option(metavar="N", help="BST's transformer blocks.")] = None,
    max_epochs: Annotated[int | None, Option(metavar="N", help="Stop here, if validation has not.")] = None,
    exclude: flags.Exclude = None,
    allow_sensitive: flags.AllowSensitive = None,
    device: Annotated[Device | None, Option(help="auto takes a GPU if there is one.")] = None,
    background: flags.Background = False,
) -> None:
    """Train one click model on the impressions."""
    workspace, terminal = opened(context)
    network = {"history": history, "dice": dice, "regularise": regularise, "blocks": blocks, "max_epochs": max_epochs}
    options: dict[str, Any] = {"exclude": exclude, "allow_sensitive": allow_sensitive, "device": device, **network}
    if background:
        show_queued(workspace, terminal, workspace.jobs.train_ctr(model, **options))
        return
    with terminal.working("Training"):
        report = workspace.train_ctr(model, **options)
    terminal.heading(f"Trained {report.model} on {report.rows:,} impressions in {report.seconds:.0f} s")
    for column, reason in report.left_out.items():
        terminal.say(f"  Left out {column}: {reason}")
    show_models(terminal, [report])
    terminal.result(report)


@commands.command()
def compare(context: typer.Context) -> None:
    """Train the models that are missing or out of date, and compare them. The best becomes the default."""
    workspace, terminal = opened(context)
    with terminal.working("Training"):
        reports = workspace.compare_ctr()
    show_models(terminal, reports)
    terminal.result(reports)


@commands.command()
def score(
    context: typer.Context,
    file: Annotated[Path, Argument(help="Rows like the impressions, without their labels.")],
    out: flags.Out,
    model: Model = None,
    column: flags.Columns = None,
    date_order: flags.DateOrder = None,
    decimal: flags.Decimal = None,
    timezone: flags.Timezone = None,
) -> None:
    """Write the same rows in the same order, with a column ctr."""
    from lookalike.common import outputs

    workspace, terminal = opened(context)
    outputs.writable(out)
    reading = {"date_order": date_order, "decimal": decimal, "timezone": timezone}
    with terminal.working("Scoring"):
        scored = workspace.score_ctr(file, model, columns=flags.column_overrides(column), **reading)
    written, clicks = outputs.write_table(out, scored), float(scored["ctr"].sum())
    terminal.say(f"Wrote {len(scored):,} rows to {written}. Expected clicks: {clicks:,.1f}.")
    terminal.result({"file": written, "rows": len(scored), "expected_clicks": clicks})


@commands.command()
def rank(
    context: typer.Context,
    user: User,
    items: Annotated[list[str], Argument(help="The candidates' item ids.")],
    bid: Annotated[list[float] | None, Option(help="One for each item, to rank by bid times probability.")] = None,
    given: Annotated[list[str] | None, Option("--context", metavar="COLUMN=VALUE", help="May be repeated.")] = None,
    model: Model = None,
) -> None:
    """Rank candidate ads for one person."""
    if not all("=" in pair for pair in given or []):
        raise InputError("Write --context as COLUMN=VALUE, such as placement=feed.")
    workspace, terminal = opened(context)
    ranked = workspace.rank_ads(user, items, bid, model, dict(pair.split("=", 1) for pair in given or []))
    shown = ranked.drop("known_item")
    terminal.table(shown.columns, shown.rows())
    unknown = ranked.filter(known_item=False)["item_id"]
    terminal.warn(f"{item_id!r} is not a known item, so it is scored as a new one." for item_id in unknown)
    terminal.result(ranked.to_dicts())


@commands.command()
def explain(context: typer.Context, user: User, item: Annotated[str, Argument(help="An item id.")]) -> None:
    """Show which of a person's past items drove DIN's score for an item."""
    workspace, terminal = opened(context)
    past = workspace.explain_ctr(user, item)
    rows = [
        (act.get("title") or act["item_id"], f"{act['timestamp']:%F}", act["attention"], act["effect"])
        for act in past.to_dicts()
    ]
    terminal.table(("Past item", "Date", "Attention", "Effect on the probability"), rows)
    if not rows:
        terminal.say("This person has no history.")
    terminal.result(past.to_dicts())


def show_models(terminal: Terminal, reports: list[ClickReport]) -> None:
    def shown(value: float | None, form: str) -> str:
        return "-" if value is None else format(value, form)

    rows = [
        (
            report.model + " (default)" * report.is_default,
            report.auc,
            shown(report.user_auc, ".4f"),
            report.log_loss,
            shown(report.calibration, ".2f"),
            shown(report.relative_improvement, "+.1%"),
        )
        for report in reports
    ]
    terminal.table(("Model", "AUC", "Per-user AUC", "Log loss", "Predicted/actual", "RelaImpr"), rows)
    how = "the latest" if reports[0].split == "time" else "a random"
    terminal.say(f"  Measured on {how} {reports[0].validation_rows:,} impressions, before the model learned from them.")
