"""Conditions on profile columns, for rules and for audiences."""

import streamlit as st

from lookalike import InputError
from lookalike.insights import Overview, ProfileColumn
from lookalike.seeds import Filter

from ... import controls, ui

COMPARISONS = {"=": "is", "!=": "is not (or is blank)"}


def show(overview: Overview, key: str) -> list[Filter]:
    columns, found = {column.name: column for column in overview.columns}, []
    hint = "Choose columns" if columns else "Your data has no profile columns"
    for name in controls.several("Filter on profile columns", list(columns), f"{key} filters", placeholder=hint):
        if name not in columns:
            raise InputError(f"Your data no longer has the column {name}. Remove its filter.")
        with st.container(border=True, gap="xsmall"):
            st.text(name)
            conditions = on_column(columns[name], f"{key} {columns[name].kind} {name}")
            if not conditions:
                ui.note("This filters nobody until it has a value.", "quiet")
        found += conditions
    return found


def on_column(column: ProfileColumn, key: str) -> list[Filter]:
    if column.kind == "text":
        op = controls.one("Comparison", COMPARISONS, f"op {key}", "=", label_visibility="collapsed")
        values = controls.several("Values", column.values, f"values {key}", label_visibility="collapsed")
        return [Filter.model_validate({"column": column.name, "op": op, "values": values})] if values else []
    found, control = [], controls.day if column.kind == "time" else controls.number
    for place, op, label in zip(st.columns(2), (">=", "<="), ("From", "Up to"), strict=True):
        with place:
            if (value := control(label, f"{op} {key}")) is not None:
                found.append(Filter.model_validate({"column": column.name, "op": op, "values": [str(value)]}))
    return found
