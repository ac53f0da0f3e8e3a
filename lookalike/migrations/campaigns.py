"""Format 1 took the last file for delivered, and a holdout had no start or end."""

from pathlib import Path

import polars as pl
import sqlalchemy as sa
from alembic import op

from lookalike.migrations.keys import Keys, change, require, rows, table
from lookalike.store import Version

MEMBERS_FILE = "members.parquet"


def upgrade(root: Path, keys: Keys) -> None:
    deliveries = rows(table("deliveries"))
    op.drop_table("deliveries")
    experiments(root, keys, {(row.name, row.format): row.version for row in deliveries if row.kind == "cohort"})
    pending_changes(root, keys, [row for row in deliveries if row.kind != "cohort"])
    export_log(keys)


def experiments(root: Path, keys: Keys, cohorts: dict[tuple[str, str], str]) -> None:
    """One that was exported started then, and runs until it is stopped."""
    created = op.create_table(
        "experiments",
        sa.Column("audience_key", sa.String, primary_key=True),
        sa.Column("share", sa.Double, nullable=False),
        sa.Column("draw", sa.String, nullable=False),
        sa.Column("version", sa.String),
        sa.Column("started_at", sa.DateTime),
        sa.Column("started_by", sa.String),
        sa.Column("ends_at", sa.DateTime),
    )
    audiences = table("audiences")
    for audience in rows(audiences):
        settings, facts = dict(audience.settings), dict(audience.facts)
        share, draw = settings.pop("holdout"), facts.pop("holdout")["draw"]
        change(audiences.c.name, audience.name, settings=settings, facts=facts)
        if not share:
            continue
        version = cohorts.get((draw, f"{share:g}"))
        experiment = {"audience_key": keys["audience", audience.name], "share": share, "draw": draw, "version": version}
        if version and (cohort := members_of(root, version)) is not None:
            start = cohort.select(pl.min("since").dt.replace_time_zone(None)).item()
            version = stored(root, "cohort", cohort.with_columns(until=pl.lit(None, cohort["since"].dtype)))
            experiment |= {"version": version, "started_at": start, "started_by": start and "platform"}
        op.bulk_insert(created, [experiment])


def pending_changes(root: Path, keys: Keys, deliveries: list[sa.Row]) -> None:
    """All earlier files become export 1, and the last one export 2. Nobody has said which of them was uploaded."""
    created = op.create_table(
        "deliveries",
        sa.Column("kind", sa.String, primary_key=True),
        sa.Column("list_key", sa.String, primary_key=True),
        sa.Column("format", sa.String, primary_key=True),
        sa.Column("version", sa.String, nullable=False),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("latest", "added_through", "removed_through")),
    )
    reports = [export.report for export in rows(table("exports"))]
    # Which rows came late was not kept, so a list that grew is sent again whole.
    grew = {
        (each["kind"], each["name"], each["to"])
        for each in reports
        if 0 < each["added"] < each["rows"] or each["removed"]
    }
    for kind, name, to, version in ((row.kind, row.name, row.format, row.version) for row in deliveries):
        delivery = {"kind": kind, "list_key": keys[kind, name], "format": to, "version": version}
        if (sent := members_of(root, version)) is not None:
            runs = {"first_export": pl.lit(1, pl.Int32), "last_export": pl.col("current").cast(pl.Int32) + 1}
            delivery["version"] = stored(root, "delivery", sent.with_columns(**runs).drop("current"))
        marks = {"latest": 2, "added_through": 0 if (kind, name, to) in grew else 1, "removed_through": 0}
        op.bulk_insert(created, [delivery | marks])


def export_log(keys: Keys) -> None:
    """These files were not cumulative, so confirming one settles nothing: they get the number 0."""
    added = {"list_key": sa.String, "number": sa.Integer, "finished": sa.Boolean, "uploaded_at": sa.DateTime}
    for name, kind in added.items():
        op.add_column("exports", sa.Column(name, kind))
    exports = table("exports")
    for export in rows(exports):
        report = export.report | {"withheld": export.report["left_out"].get("in the holdout", 0)}
        change(
            exports.c.id,
            export.id,
            list_key=keys[report["kind"], report["name"]],
            number=0,
            finished=True,
            report=report,
        )
    require("exports", "list_key", "number", "finished")


def members_of(root: Path, version: str) -> pl.DataFrame | None:
    """A damaged file must not keep the workspace shut. Its record stays, and whatever reads it will report it."""
    try:
        return pl.read_parquet(root / "versions" / version / MEMBERS_FILE, glob=False)
    except (OSError, pl.exceptions.PolarsError):
        return None


def stored(root: Path, kind: str, members: pl.DataFrame) -> str:
    version = Version.create(root / "versions", kind)
    members.write_parquet(version / MEMBERS_FILE)
    version.seal()
    version.release()
    return version.name
