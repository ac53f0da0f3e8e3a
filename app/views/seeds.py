"""Seeds: from a file, from pasted text, or from a rule."""

import io
import shutil
from pathlib import Path
from typing import IO, Any

import streamlit as st

from lookalike.insights.overview import Overview
from lookalike.seeds.seeds import Seed
from lookalike.store import uploads

from .. import session, ui
from . import downloads, filters
from .reading import reading_options


def show() -> None:
    ui.title("Seeds", "A seed is a list of the customers you want more of. A hundred or more work best.")
    overview = session.overview()
    if overview is None:
        ui.next_step("A seed is matched against your own people, so import those first.", "data", "Go to Data")
        return
    upload, paste, rule = st.tabs(["Upload a list", "Paste a list", "Build from a rule"])
    with upload, ui.guarded():
        file = st.file_uploader("Ids, emails or phone numbers", key="seed file", help=ui.FILE_HELP)
        name = st.text_input("Name", Path(file.name).stem.strip()[:60] if file else "", width=420)
        options = matching_options("upload")
        if st.button("Match this list", type="primary", disabled=not file) and file:
            add(name, file.name, io.BytesIO(file.getvalue()), options)
    with paste, ui.guarded():
        text, name = (
            st.text_area("One id, email or phone number on each line"),
            st.text_input("Name", key="pasted", width=420),
        )
        options = matching_options("paste")
        if st.button("Match these people", type="primary"):
            add(name, "the pasted list", io.BytesIO(text.encode()), options)
    with rule, ui.guarded():
        from_rule(overview)
    last_added()
    stored(overview)


def matching_options(key: str) -> dict[str, Any]:
    with st.expander("More options"):
        people, values = st.columns(2)
        return {
            "column": people.text_input("Header of the column that names people", key=f"{key} column") or None,
            "value_column": values.text_input("Header of a column of values, to weigh people by", key=f"{key} value")
            or None,
            **reading_options(key, times=False),
            "replace": st.checkbox("Replace a seed of the same name", key=f"{key} replace"),
        }


def add(name: str, file_name: str, stream: IO[bytes], options: dict[str, Any]) -> None:
    asked = name, hash(stream.read()), options, session.shop().overview().version
    if session.recalled("asked seed", asked) and name.strip() in [seed.name for seed in session.shop().seeds()]:
        return  # the second half of a double click
    stream.seek(0)
    file = uploads.keep(session.shop().store, file_name, stream)
    rest = file.with_name(f"unmatched-{file.stem}.csv")
    st.session_state["added"] = None
    try:
        st.session_state["added"] = session.shop().add_seed(name.strip(), file, unmatched=rest, **options).name
        session.remember("asked seed", asked, True)
    finally:
        unmatched = rest.read_bytes() if rest.exists() else b""
        st.session_state["unmatched"] = unmatched if unmatched.count(b"\n") > 1 else None
        shutil.rmtree(file.parent, ignore_errors=True)


def from_rule(overview: Overview) -> None:
    left, right = st.columns(2)
    titles = overview.top_items
    rule: dict[str, Any] = {
        "items": left.multiselect(
            "Bought any of these products",
            titles,
            format_func=lambda item: titles.get(item, item),
            accept_new_options=True,
        ),
        "categories": right.multiselect("Or bought in any of these categories", overview.categories),
        "days": left.number_input("Only in the last … days of your data", 1, 36_500, None, placeholder="Any time"),
    }
    if top := right.number_input("Only the top … % by spend", 0.1, 100.0, None, 1.0, "%g", placeholder="Everyone"):
        rule["top_spenders"] = f"{top:g}%"
    if len(overview.event_types) > 1:
        rule["event_types"] = left.multiselect(
            "Count these kinds of event", overview.event_types, placeholder="Purchases"
        )
    if overview.impressions:
        rule["clicked"] = right.multiselect("Clicked the ad for", titles, format_func=titles.__getitem__)
    rule["where"], name = filters.show(overview, "rule"), st.text_input("Name", key="rule name", width=420)
    if st.button("Find these people", type="primary"):
        st.session_state["added"] = st.session_state["unmatched"] = None
        again = bool(session.recalled("asked rule", (name, rule)))
        st.session_state["added"] = session.shop().add_rule_seed(name.strip(), replace=again, **rule).name
        session.remember("asked rule", (name, rule), True)


def last_added() -> None:
    seeds = [seed for seed in session.shop().seeds() if seed.name == st.session_state.get("added")]
    for seed in seeds:
        describe(seed, "good")
    with st.container(horizontal=True):
        if seeds and st.button(
            "Expand this seed", type="primary", icon=":material/arrow_forward:", icon_position="right"
        ):
            ui.go("expand", seed=seeds[0].name)
        if rows := st.session_state.get("unmatched"):
            st.download_button(
                "Download the rows that did not match", rows, "unmatched.csv", "text/csv", on_click="ignore"
            )


def describe(seed: Seed, tone: ui.Tone) -> None:
    ui.note(f"{seed.name} has {seed.size:,} people. {seed.sentence()}", tone)
    if seed.match:
        used = ", ".join(
            f"{header} (as {kind.replace('user_id', 'customer id')})" for kind, header in seed.match.columns.items()
        )
        ui.message(" ".join([f"Read from: {used}.", *seed.match.notes]), "quiet")
    for warning in seed.warnings:
        ui.note(warning, "warning")


def stored(overview: Overview) -> None:
    seeds = {seed.name: seed for seed in session.shop().seeds()}
    if not seeds:
        return
    ui.heading("Your seeds")
    ui.table(
        [
            {"Seed": s.name, "People": s.size, "Changed": ui.ago(s.created_at), "From": s.sentence()}
            for s in seeds.values()
        ]
    )
    with st.expander("Download or delete a seed"):
        seed = seeds[st.selectbox("Seed", list(seeds), width=420)]
        ui.note("Platforms can exclude these people, so that ads reach only new ones.", "quiet")
        downloads.show("seed", seed.name, seed.version.name + overview.version)
        with st.popover("Delete"):
            ui.note(f"Delete the seed {seed.name}? Its audiences stay, but can no longer be refreshed.", "warning")
            if st.button("Yes, delete it", key=f"delete {seed.version.name}"):
                session.shop().delete_seed(seed.name)
                st.rerun()
