"""Reads rows that are like impressions, for a click model to score."""

from collections.abc import Collection

import polars as pl

from lookalike.common import InputError
from lookalike.ingest.cells.text import NOTHING, read_ids, unless
from lookalike.ingest.inputs.given import Given
from lookalike.ingest.log.import_log import ImportLog
from lookalike.ingest.options import ImportOptions
from lookalike.ingest.rows.attributes import attribute_names, read_as
from lookalike.ingest.rows.people import read_people
from lookalike.ingest.rows.skipping import OVERFLOW
from lookalike.ingest.tables.opening import open_table
from lookalike.people import contact_keys, numbers_of, owners, secret_of, with_zeros_restored
from lookalike.store import Dataset, Store


def read_unlabelled(
    store: Store,
    dataset: Dataset,
    given: Given,
    options: ImportOptions,
    schema: pl.Schema,
    needed: Collection[str] = (),
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Every row of a file, in order, twice: as it was written, and as impressions are stored but without `clicked`.

    The context columns are those of `schema` that the file has.
    Unknown people and items, and cells that do not fit their column's type, are null.
    """
    with store.draft("scratch") as scratch:
        file = open_table(given, "impressions", options, scratch.path, ImportLog.current(store).readings())
        sheet, cells = file.sheet, file.sheet.cells.collect()
        for column in needed:
            if column not in file.mapping and not (column == "user_id" and "email" in file.mapping):
                fix = f"Name it with --column impressions.{column}=HEADER."
                raise InputError(f"{sheet.name} has no column for {column}, which the model needs. {fix}")
        if cells["overflow"].any():
            raise InputError(f"Data row {cells.filter('overflow')['row'][0]} of {sheet.name} has {OVERFLOW}. Mend it.")
        items = dataset.items().select("item_id").collect().to_series()
        ids = with_zeros_restored(read_ids(file.column(cells, "item_id")), items)
        persons = _known_persons(read_people(file, cells), dataset, secret_of(store))
        context = [
            read_as(cells[sheet.key(header)], schema[name], file).alias(name)
            for name, header in attribute_names(file, schema).items()
            if name in schema
        ]
        times = file.times(cells)
        has_time = unless(file.text(cells, "timestamp"), NOTHING).is_not_null()
        for row in cells["row"].filter(has_time & times.is_null()):
            raise InputError(f"Data row {row} of {sheet.name} has a time that cannot be read. Mend or clear it.")
        typed = pl.DataFrame([persons, numbers_of(ids, items).alias("item"), times, *context])
    return pl.DataFrame([cells[sheet.key(header)].alias(header) for header in sheet.headers]), typed


def _known_persons(rows: pl.DataFrame, dataset: Dataset, secret: str) -> pl.Series:
    people = dataset.people().select("user_id", person=pl.coalesce("merged_into", "person")).collect()
    ids = with_zeros_restored(rows["user_id"], people["user_id"])
    persons = people["person"].gather(numbers_of(ids, people["user_id"]))
    emails = rows["email"].set(ids.is_not_null(), None)
    if not emails.count():
        return persons
    known = owners(dataset.contact_keys().collect(), "email").group_by("key").min()
    return persons.fill_null(known["person"].gather(numbers_of(contact_keys(emails, secret), known["key"])))
