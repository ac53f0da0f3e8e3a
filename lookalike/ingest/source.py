"""A file that is open as one of the tables: its sheet, its mapping, and the account of its rows."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import polars as pl

from lookalike.errors import InputError
from lookalike.ingest import limits
from lookalike.ingest.cells.numbers import decimal_marks
from lookalike.ingest.cells.text import NOTHING, SCIENTIFIC, SCIENTIFIC_REASON, as_text, read_ids, unless
from lookalike.ingest.cells.times import TimeReading, read_times, time_reading
from lookalike.ingest.consent import ConsentColumn, find_consent, read_consent
from lookalike.ingest.files.sheet import BATCH_ROWS, Sheet, open_sheet
from lookalike.ingest.mapping import guess_mapping, header_test, named_columns
from lookalike.ingest.options import Decimal, ImportOptions, Table
from lookalike.ingest.reports import FileReport
from lookalike.people.contacts import EMAIL_WITHIN, INTERNATIONAL, normal_emails

Faults = dict[str, pl.Expr | pl.Series]

OVERFLOW = "more cells than the header has"
NO_CUSTOMER = "no customer"
RUINED_ID = f"id {SCIENTIFIC_REASON}"


def decimal_of(sheet: Sheet, headers: Iterable[str], given: Decimal | None) -> Decimal:
    if given:
        return given
    marks = decimal_marks((cells for header in headers for cells in sheet.batches(header)), sheet.delimiter)
    if len(marks) > 1:
        raise InputError(
            f"Numbers such as 1,234 or 1.234 in {sheet.name} could have a decimal mark or a thousands separator. "
            "Give --decimal point or --decimal comma."
        )
    return marks[0]


class Source:
    def __init__(self, file: Path, table: Table, options: ImportOptions, scratch: Path) -> None:
        named = options.columns.get(table, {})
        most_bytes = limits.TABLE_BYTES if table in ("users", "items") else None
        self.table, self.options = table, options
        self.sheet = open_sheet(file, scratch, header_test(named.values()), most_bytes)
        self.named = named_columns(self.sheet, table, named)
        self.mapping = guess_mapping(self.sheet, table, self.named)

    @cached_property
    def consent(self) -> list[ConsentColumn]:
        free = [header for header in self.sheet.headers if header not in self.mapping.values()]
        return find_consent(self.sheet, self.table, self.named, free) if self.table in ("events", "users") else []

    @cached_property
    def report(self) -> FileReport:
        consent = {"opted_out" if column.reversed else "consent": column.header for column in self.consent[::-1]}
        used = [*self.mapping.values(), *(column.header for column in self.consent)]
        others = [header for header in self.sheet.headers if header not in used]
        notes = list(self.sheet.notes)
        if len(self.consent) > 1:
            notes.append(f"A refusal in any of these counts: {', '.join(column.header for column in self.consent)}.")
        mapping = self.mapping | consent
        return FileReport(table=self.table, file=self.sheet.name, mapping=mapping, other_columns=others, notes=notes)

    def column(self, cells: pl.DataFrame, name: str) -> pl.Series:
        """The cells of one of our columns; all null where the file lacks it."""
        if name not in self.mapping:
            return pl.repeat(None, len(cells), dtype=pl.String, eager=True).alias(name)
        return cells[self.sheet.key(self.mapping[name])].alias(name)

    def text(self, cells: pl.DataFrame, name: str) -> pl.Series:
        return as_text(self.column(cells, name))

    def people(self, cells: pl.DataFrame) -> pl.DataFrame:
        """Who each row is: user_id, email, phone (as written), country, consent, and whether its id is `ruined`."""
        ids, emails = read_ids(self.column(cells, "user_id")), normal_emails(self.text(cells, "email"))
        ruined = ids.str.contains(SCIENTIFIC).fill_null(False)
        if ids.str.contains("@", literal=True).any():
            emails = emails.fill_null(normal_emails(ids.str.extract(EMAIL_WITHIN, 0)))
            ids = unless(ids, EMAIL_WITHIN)
        phones = self.text(cells, "phone")
        if ids.str.starts_with("+").any():  # ids are exported as they are, so no contact detail may be one
            phones, ids = phones.fill_null(ids.str.extract(INTERNATIONAL, 0)), unless(ids, INTERNATIONAL)
        if "email" in self.mapping and self.mapping.get("user_id") != "user_id":
            ids = unless(ids, r"(?i)^(0|guest)$")  # as WooCommerce and Magento call every guest
        consent = read_consent(self.sheet, self.table, self.consent, cells) if self.consent else None
        people = pl.DataFrame([ids.set(ruined, None), emails, phones, self.countries(cells)])
        return people.with_columns(consent=pl.lit(consent, pl.Boolean), ruined=ruined)

    def countries(self, cells: pl.DataFrame) -> pl.Series:
        """As written, except that a code is in capitals."""
        names = unless(self.text(cells, "country"), NOTHING)
        codes = names.str.normalize("NFKC").str.replace_all(".", "", literal=True).str.to_uppercase()
        return codes.zip_with((codes.str.len_chars() == 2).fill_null(False), names)

    def _time_cells(self, cells: pl.DataFrame) -> pl.Series:
        if "time_of_day" not in self.mapping:
            return self.column(cells, "timestamp")
        dates = self.text(cells, "timestamp").str.replace(r"[ T]00:00:00(\.0+)?$", "")
        clocks = self.text(cells, "time_of_day").str.replace(r"^1899-12-3. ", "")
        return (dates + " " + clocks).set(dates.str.contains(r":|^\d+$").fill_null(False), None).fill_null(dates)

    @cached_property
    def _time_reading(self) -> TimeReading:
        batches = self.sheet.batches(self.mapping["timestamp"]) if "timestamp" in self.mapping else ()
        reading = time_reading(batches, self.options.date_order, self.options.timezone)
        if reading.order is None:
            raise InputError(
                f"The dates in the column {self.mapping['timestamp']!r} of {self.sheet.name} do not show whether the "
                "day or the month comes first. Give --date-order day-first or --date-order month-first."
            )
        return reading

    def times(self, cells: pl.DataFrame) -> pl.Series:
        return read_times(self._time_cells(cells), self._time_reading).alias("timestamp")

    def batches(self, cells: pl.LazyFrame) -> Iterable[pl.DataFrame]:
        return cells.collect_batches(chunk_size=min(BATCH_ROWS, 20 * BATCH_ROWS // len(self.sheet.headers)))

    def keep(self, rows: pl.DataFrame, faults: Faults) -> pl.DataFrame:
        """The rows that have none of the faults. Each of the others is counted under its first."""
        reasons = (pl.when(fault).then(pl.lit(reason)) for reason, fault in faults.items())
        rows = rows.with_columns(reason=pl.coalesce(reasons))
        self.report.rows += len(rows)
        for reason, count in rows["reason"].drop_nulls().value_counts().sort("reason").iter_rows():
            self.report.skip(reason, count)
        return rows.filter(pl.col("reason").is_null()).drop("reason")

    def require_rows(self) -> None:
        """A file that gives nothing was misread, and must not replace a table."""
        skipped = self.report.skipped
        if sum(skipped.values()) == self.report.rows:
            causes = "; ".join(f"{reason} ({count:,})" for reason, count in skipped.items())
            raise InputError(f"No row of {self.sheet.name} can be used: {causes}. Check the columns, or use --column.")
