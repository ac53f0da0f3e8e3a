"""A file that is open as one of the tables: its sheet, how it is read, and the account of its rows."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property

import polars as pl

from lookalike.common import InputError
from lookalike.ingest.cells.numbers import decimal_marks
from lookalike.ingest.cells.text import NOTHING, SCIENTIFIC, SCIENTIFIC_REASON, as_text, read_ids, unless
from lookalike.ingest.cells.times import TimeReading, read_times, time_reading
from lookalike.ingest.consent import ConsentColumn, date_columns, find_consent, read_consent
from lookalike.ingest.files.sheet import BATCH_ROWS, Sheet
from lookalike.ingest.layouts import Reading, earlier_reading
from lookalike.ingest.mapping import contradicted, guess_mapping, named_columns
from lookalike.ingest.options import Decimal, ImportOptions, Table
from lookalike.ingest.reports import FileReport
from lookalike.people import ANSWER, EMAIL_WITHIN, FORGOTTEN, INTERNATIONAL, REFUSAL, normal_emails
from lookalike.store import TIME

Faults = dict[str, pl.Expr | pl.Series]

OVERFLOW = "more cells than the header has"
RUINED_ID = f"id {SCIENTIFIC_REASON}"
NO_TIME, BAD_TIME, BAD_AMOUNT = "no time", "a time that cannot be read", "an amount that cannot be read"
UNREADABLE = (OVERFLOW, RUINED_ID, NO_TIME, BAD_TIME, BAD_AMOUNT)
EARLIEST, LATEST = datetime(1900, 1, 2, tzinfo=UTC), datetime(2200, 1, 1, tzinfo=UTC)


def decimal_of(sheet: Sheet, headers: Iterable[str], given: Decimal | None) -> Decimal:
    batches = (cells for header in headers for cells in sheet.batches(header))
    return given or _the_one(sheet, decimal_marks(batches, sheet.delimiter).possible)


def _the_one(sheet: Sheet, marks: list[Decimal]) -> Decimal:
    if len(marks) > 1:
        raise InputError(
            f"Numbers such as 1,234 or 1.234 in {sheet.name} could have a decimal mark or a thousands separator. "
            "Give --decimal point or --decimal comma."
        )
    return marks[0]


class Source:
    """What the options leave open comes from the cells where they show it, and else from the last such file."""

    def __init__(self, sheet: Sheet, table: Table, options: ImportOptions, readings: Sequence[Reading] = ()) -> None:
        self.sheet, self.table, self.options = sheet, table, options
        earlier = earlier_reading(readings, table, sheet.headers)
        given = named_columns(sheet, table, options.columns.get(table, {}))
        taken = {*given.values()} - {""}
        self.named = {column: header for column, header in earlier.named.items() if header not in taken} | given
        self.mapping = guess_mapping(sheet, table, self.named, earlier.mapping)
        guesses = {column: header for column, header in self.mapping.items() if column not in self.named}
        for column, cause in contradicted(sheet, self.mapping).items():
            if column in guesses:
                sheet.notes.append(f"The column {self.mapping.pop(column)!r} was not taken for {column}: {cause}.")
                self.named[column] = ""
        chosen = options.model_dump(include={"timezone", "date_order", "decimal", "country"}, exclude_unset=True)
        settled = {"headers": sheet.headers, "named": self.named, "mapping": self.mapping}
        self.reading = earlier.model_copy(update=chosen | settled)
        kept = [f"time zone {earlier.timezone}"] * (earlier.timezone != "UTC" and "timezone" not in chosen)
        kept += [f"country {earlier.country}"] * bool(earlier.country and "country" not in chosen)
        kept += ["choice of columns"] * bool(earlier.named.keys() - given.keys())
        if kept:
            sheet.notes.append(f"Read like the last file with these columns, with its {' and '.join(kept)}.")

    def corrects(self, reading: Reading) -> bool:
        """Is the same file read otherwise this time?"""
        given = self.options.model_fields_set & {"date_order", "decimal", "country"}
        names = ("mapping", "named", "timezone", *given)
        return any(getattr(self.reading, name) != getattr(reading, name) for name in names) or bool(
            self.options.exported_at
        )

    @cached_property
    def consent(self) -> list[ConsentColumn]:
        free = [header for header in self.sheet.headers if header not in (*self.mapping.values(), *self.named.values())]
        return find_consent(self.sheet, self.table, self.named, free) if self.table in ("events", "users") else []

    @cached_property
    def report(self) -> FileReport:
        consent = {"opted_out" if column.reversed else "consent": column.header for column in self.consent[::-1]}
        used = [*self.mapping.values(), *(column.header for column in self.consent)]
        others = [header for header in self.sheet.headers if header not in used]
        notes = list(self.sheet.notes)
        if len(self.consent) > 1:
            notes.append(f"A refusal in any of these counts: {', '.join(column.header for column in self.consent)}.")
        if self.table == "events" and "consent" in consent.keys() - self.named.keys():
            notes.append(f"The column {consent['consent']!r} is read as consent to marketing.")
        mapping = self.mapping | consent
        return FileReport(table=self.table, file=self.sheet.name, mapping=mapping, other_columns=others, notes=notes)

    def decimal_marks(self, batches: Iterable[pl.Series]) -> list[Decimal]:
        if self.options.decimal:
            return [self.options.decimal]
        marks = decimal_marks(batches, self.sheet.delimiter)
        if marks.shown:
            self.reading.decimal = marks.possible[0]
        return [self.reading.decimal] if self.reading.decimal else marks.possible

    def decimal(self, headers: Iterable[str]) -> Decimal:
        return _the_one(self.sheet, self.decimal_marks(cells for h in headers for cells in self.sheet.batches(h)))

    def time_reading(self, batches: Iterable[pl.Series]) -> TimeReading:
        found = time_reading(batches, self.options.date_order, self.reading.timezone)
        if found.shown:
            self.reading.date_order = found.order
        return replace(found, order=found.order or self.reading.date_order)

    def column(self, cells: pl.DataFrame, name: str) -> pl.Series:
        """The cells of one of our columns; all null where the file lacks it."""
        if name not in self.mapping:
            return pl.repeat(None, len(cells), dtype=pl.String, eager=True).alias(name)
        return cells[self.sheet.key(self.mapping[name])].alias(name)

    def text(self, cells: pl.DataFrame, name: str) -> pl.Series:
        return as_text(self.column(cells, name))

    def people(self, cells: pl.DataFrame) -> pl.DataFrame:
        """Who each row is: user_id, email, phone (as written), country, consent, and if its id is `ruined`."""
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
        people = pl.DataFrame([ids.set(ruined, None), emails, phones, self.countries(cells)])
        if not self.consent:
            return people.with_columns(answer=pl.lit(None, ANSWER), answered_at=pl.lit(None, TIME), ruined=ruined)
        answers = read_consent(self.sheet, self.table, self.consent, cells)
        return people.with_columns(answer=answers, answered_at=self._answered_at(cells, answers), ruined=ruined)

    @cached_property
    def _consent_dates(self) -> list[tuple[str, str, TimeReading]]:
        """The answer that each column dates, its key and its reading. A date that is in doubt dates nothing."""
        columns = date_columns(self.sheet.headers)
        found = [(answer, self.sheet.key(h), self.time_reading(self.sheet.batches(h))) for answer, h in columns]
        return [column for column in found if column[2].order]

    def _answered_at(self, cells: pl.DataFrame, answers: pl.Series) -> pl.Expr:
        dates = [pl.lit(None, TIME)]
        for answer, key, reading in self._consent_dates:
            times = _plausible(read_times(cells[key], reading))
            if answer == REFUSAL:  # a mere date may mean any time of that day
                local = times.dt.convert_time_zone(reading.timezone)
                times = times.dt.offset_by("1d").zip_with((local == local.dt.truncate("1d")).fill_null(False), times)
            dates.append(pl.when(answers == answer).then(times))
        return pl.max_horizontal(dates)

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
        reading = self.time_reading(batches)
        if reading.order is None:
            raise InputError(
                f"The dates in the column {self.mapping['timestamp']!r} of {self.sheet.name} do not show whether the "
                "day or the month comes first. Give --date-order day-first or --date-order month-first."
            )
        return reading

    def times(self, cells: pl.DataFrame) -> pl.Series:
        return _plausible(read_times(self._time_cells(cells), self._time_reading)).alias("timestamp")

    def other_times(self, cells: pl.DataFrame, name: str) -> pl.Series:
        """A further column of times, which is written as the first one is."""
        if name not in self.mapping:
            return pl.repeat(None, len(cells), dtype=TIME, eager=True).alias(name)
        return _plausible(read_times(self.column(cells, name), self._time_reading)).alias(name)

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
        """A file that gives nothing, or is mostly unreadable, was damaged or misread."""
        skipped, name = self.report.skipped, self.sheet.name
        causes = "; ".join(f"{reason} ({count:,})" for reason, count in skipped.items())
        only_erased = skipped.keys() == {FORGOTTEN} and not self.options.replace
        if sum(skipped.values()) == self.report.rows and not only_erased:
            raise InputError(f"No row of {name} can be used: {causes}. Check the columns, or use --column.")
        if 2 * sum(skipped.get(reason, 0) for reason in UNREADABLE) > self.report.rows:
            raise InputError(
                f"Most of the {self.report.rows:,} rows of {name} cannot be read: {causes}. Export it again, or check "
                "the columns."
            )


def _plausible(times: pl.Series) -> pl.Series:
    """Systems write the year 1 or 9999 for no date."""
    return times.set(~times.is_between(EARLIEST, LATEST).fill_null(True), None)
