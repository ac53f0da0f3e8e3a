"""Writes lists as files, and logs what was written."""

import uuid
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

import polars as pl
from sqlalchemy import select

from lookalike import outputs, progress
from lookalike.audiences import cohorts
from lookalike.delivery.formats import format_for
from lookalike.delivery.orders import ExportReport, Order, write_order
from lookalike.delivery.sources import Listed, source_of
from lookalike.errors import InputError
from lookalike.settings import ExportOptions
from lookalike.store import Store, Version, tables
from lookalike.store.catalog import DeliveryRow, ExportRow, now

STAGE = "Writing files"
HISTORY = 1000


def check_target(file: Path, to: str | None) -> None:
    """Refuse now what `export` would refuse after slow work."""
    format_for(to, file)
    outputs.writable(file)


def export(store: Store, listed: Listed, file: Path, to: str | None, options: ExportOptions) -> ExportReport:
    return fulfil(store, [Order(listed, format_for(to, file), outputs.writable(file))], options)[0]


def fulfil(
    store: Store,
    orders: Sequence[Order],
    options: ExportOptions,
    last_file: Callable[[outputs.Batch, list[ExportReport]], None] | None = None,
    ticket: str | None = None,
) -> list[ExportReport]:
    """All the files appear, and are logged, or none."""
    if options.contacts and any(order.format.is_platform for order in orders):
        raise InputError("Raw emails and phones go only into csv and parquet files. Platforms take hashes.")
    with store.lock("exports"), ExitStack() as drafts:
        dataset, reports = store.dataset(), []
        sources = {listed: source_of(store, dataset, listed) for listed in dict.fromkeys(o.listed for o in orders)}
        records: list[tuple[Version, DeliveryRow]] = []

        def record(key: tuple[str, str, str], table: pl.DataFrame) -> None:
            version = drafts.enter_context(store.draft("delivery"))
            table.write_parquet(version / tables.MEMBERS_FILE)
            records.append((version, DeliveryRow(kind=key[0], name=key[1], format=key[2], version=version.name)))

        with outputs.whole_or_absent() as batch:
            for number, order in enumerate(orders):
                progress.report(STAGE, number / len(orders))
                report, delivery = write_order(store, batch, sources[order.listed], order, options)
                record(delivery.key, delivery.ever_sent())
                reports.append(report)
            for source in sources.values():
                if source.audience and source.audience.holdout:
                    record(cohorts.key_of(source.audience), cohorts.with_newcomers(source.audience, dataset))
            if last_file:
                last_file(batch, reports)
            progress.report(STAGE, 1)
            with store.publishing(*(version for version, _ in records)) as session:
                for _, row in records:
                    session.merge(row)
                session.add_all(logged(report, ticket) for report in reports)
                session.flush()
                batch.publish()  # as late as can be, so that only the commit comes between files and log
    return reports


def logged(report: ExportReport, ticket: str | None) -> ExportRow:
    return ExportRow(id=uuid.uuid4().hex, ticket=ticket, created_at=now(), report=report.model_dump(mode="json"))


def history(store: Store, ticket: str | None = None) -> list[ExportReport]:
    """The latest exports, or those under one ticket, newest first."""
    wanted = select(ExportRow).filter_by(ticket=ticket) if ticket else select(ExportRow)
    with store.transaction() as session:
        rows = session.scalars(wanted.order_by(ExportRow.created_at.desc()).limit(HISTORY))
        return [ExportReport.model_validate(row.report) for row in rows]
