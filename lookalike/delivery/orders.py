"""One list in one format: its files, and the account of them."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import polars as pl
from pydantic import BaseModel

from lookalike import cluster, outputs
from lookalike.delivery.deliveries import Delivery
from lookalike.delivery.formats import Format, e164
from lookalike.delivery.sources import Kind, Listed, Source
from lookalike.delivery.writer import with_ending, write
from lookalike.settings import ExportOptions
from lookalike.store import Store
from lookalike.store.catalog import now

ROWS_PER_TASK = 250_000


class ExportReport(BaseModel):
    kind: Kind
    name: str
    to: str
    exported_at: datetime
    files: list[Path]
    changes: bool
    rows: int
    """The people in the list today. With `changes`, the files hold only `added` and `removed`."""
    added: int
    removed: int
    """Rows, compared with this list's last export in this format."""
    left_out: dict[str, int]
    """The members who are not in the files, by reason."""
    warnings: list[str]


@dataclass(frozen=True)
class Order:
    listed: Listed
    format: Format
    target: Path


def write_order(
    store: Store, batch: outputs.Batch, source: Source, order: Order, options: ExportOptions
) -> tuple[ExportReport, Delivery]:
    chosen, people = order.format, source.people
    slices = [(people.slice(start, ROWS_PER_TASK),) for start in range(0, len(people) or 1, ROWS_PER_TASK)]
    named = pl.concat(map(pl.DataFrame, cluster.for_each(chosen.identify, slices))).to_dict()
    extras = [] if chosen.is_platform else [people[name] for name in ("score", "rank") if name in people]
    extras += [people["email"], e164(people)] if options.contacts else []
    rows = pl.DataFrame({"person": people["person"], **named}).with_columns(extras)
    rows = rows.filter(pl.any_horizontal(pl.col(*named).is_not_null()))
    unusable = {f"no usable {chosen.needs}": len(people) - len(rows)} if len(people) > len(rows) else {}
    delivery = Delivery.after_last(store, (*order.listed, chosen.name), rows.select("person", *named))
    if order.listed.kind == "opt-outs":
        # Someone who has left the base has no details here any more, and must stay excluded.
        earlier = delivery.missing(delivery.before.drop("current"), rows, ["person", *named])
        rows = pl.concat([rows, earlier], how="diagonal")
        delivery = replace(delivery, rows=rows.select("person", *named))
    added, removed = delivery.additions(rows), delivery.removals()
    wanted = {with_ending(order.target, "remove"): removed, with_ending(order.target, "add"): added}
    written = [write(batch, *pair, chosen) for pair in (wanted if options.changes else {order.target: rows}).items()]
    report = ExportReport(
        **order.listed._asdict(),
        to=chosen.name,
        exported_at=now().replace(tzinfo=UTC),
        files=[file for files, _ in written for file in files],
        changes=options.changes,
        rows=len(rows),
        added=len(added),
        removed=len(removed),
        left_out=source.left_out | unusable,
        warnings=warnings_for(order, people, len(rows), sum(quoted for _, quoted in written)),
    )
    return report, delivery


def warnings_for(order: Order, people: pl.DataFrame, rows: int, quoted: int) -> list[str]:
    chosen, suffix = order.format, order.target.suffix
    stateless = people["phone"].count() - e164(people).count()
    warnings = {
        "Nobody in this list can be exported today.": not rows,
        f"{chosen.label} needs {chosen.fewest:,} people or more, and this list has {rows:,}.": 0 < rows < chosen.fewest,
        f"{stateless:,} phone(s) have no country code, and were left out. Import again with --country.": (
            stateless and "phone" in chosen.needs
        ),
        f"Cells that a spreadsheet would run as formulas got an apostrophe: {quoted:,}. "
        "A Parquet export keeps them as they are.": quoted,
        f"{order.target.name} is a {chosen.suffix[1:]} file, although its name ends in {suffix}.": (
            suffix.lower() not in ("", ".txt", chosen.suffix)
        ),
    }
    return [warning for warning, applies in warnings.items() if applies]
