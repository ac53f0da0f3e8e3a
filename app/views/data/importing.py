"""Uploads, with a preview and the mapping of columns."""

from typing import Any

import polars as pl
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from lookalike import InputError
from lookalike.ingest import Preview

from ... import controls, session, ui
from ..parts.file_options import COLUMNS, read_with, reading_options

TABLES = {
    "events": "Orders or other events",
    "users": "Customers (optional)",
    "items": "Products (optional)",
    "impressions": "Ads shown (optional)",
}


def show(version: str | None) -> None:
    places = [*st.columns(2), *st.columns(2)]
    sent = {
        table: upload
        for place, (table, label) in zip(places, TABLES.items(), strict=True)
        if (upload := place.file_uploader(label, key=session.fresh_key(table), help=ui.FILE_HELP))
    }
    if not sent:
        return
    reading, columns = reading_options(session.fresh_key("import"), times=True), {}
    for table, upload in sent.items():
        with st.container(border=True), ui.guarded():
            if (changed := mapped(table, upload, reading, version)) is not None:
                columns[table] = changed
    these = " ".join(upload.file_id for upload in sent.values())
    replace = bool(version) and st.checkbox("Replace these tables, instead of adding to them", key=f"replace {these}")
    if version and "events" in sent:
        helps = "Needed only if an import kept orders as a newer file has them, and this file is in fact the newer."
        reading["exported_at"] = st.datetime_input(
            "When the orders were exported (UTC)", None, key=f"exported {these}", help=helps, width=320
        )
    helps = "Without it, newcomers are ranked by the model as it is."
    then_train = st.checkbox("Train afterwards", True, key="then train", help=helps)
    if st.button("Import", type="primary", disabled=columns.keys() != sent.keys(), key=f"import {these}"):
        options: dict[str, Any] = {table: session.on_disk(upload) for table, upload in sent.items()} | reading
        session.shop().jobs.import_data(columns=columns, replace=replace, then_train=then_train, **options)
        session.clear("import", *TABLES)
        st.rerun()


def mapped(table: str, upload: UploadedFile, reading: dict[str, Any], version: str | None) -> dict[str, str] | None:
    """The columns that the visitor changed, or None if the file cannot be imported so."""
    file, changed = session.on_disk(upload), st.session_state.setdefault(f"changed {upload.file_id}", {})

    def previewed(slot: str, **options: Any) -> Preview:
        key = upload.file_id, version, options
        return session.remembered(f"{slot} {table}", key, lambda: session.shop().preview(file, table, **options))

    ui.heading(
        TABLES[table].removesuffix(" (optional)"), f"The first rows of {file.name}, and what we take each column for."
    )
    # One choice can move other guesses, so what is shown is always the reading under all the choices.
    with st.spinner("Reading the file"):
        try:
            preview = previewed("look", columns={table: dict(changed)}, **reading)
        except InputError as error:
            preview = previewed("first look").model_copy(update={"problem": str(error)})
    rows = pl.DataFrame(preview.rows, dict.fromkeys(preview.headers, pl.String), orient="row")
    st.dataframe(rows, height=180, hide_index=True, placeholder="")
    headers = {"": "(none)"} | {header: header for header in preview.headers}
    for number, column in enumerate(preview.columns):
        if number % 4 == 0:
            places = st.columns(4)
        with places[number % 4]:
            shown = changed.get(column, preview.mapping.get(column, ""))
            controls.entry(COLUMNS.get(column, column), headers, shown, changed, column, upload.file_id)
    if preview.consent_columns:
        ui.note(f"Who may get ads is read from: {', '.join(preview.consent_columns)}.")
    ui.message(" ".join([read_with(preview.reading), *preview.notes]), "quiet")
    if not preview.problem:
        return dict(changed)
    ui.message(preview.problem, "error")
    if "consent" in preview.problem and st.button("No column says who consented", key=f"unasked {upload.file_id}"):
        changed["consent"] = ""
        st.rerun()
    return None
