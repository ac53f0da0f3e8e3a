"""Lists of people who opted out, or asked to be forgotten."""

from pathlib import Path

import streamlit as st

from lookalike.insights.overview import Overview
from lookalike.privacy.choices import ChoiceReport

from .. import session, ui, watching
from . import downloads


def show(overview: Overview | None) -> None:
    if overview is None:
        ui.note("Import your people first. Then upload the lists of those who must not be contacted.")
        return
    opt_outs, erasure = st.columns(2, border=True)
    with opt_outs, ui.guarded():
        ui.heading(
            "Opt-outs",
            f"These people stay out of every seed, audience and file, for good. So far: {overview.suppressed:,}.",
        )
        upload = st.file_uploader(
            "A list of ids, emails or phones", key=session.fresh_key("opt-outs"), help=ui.FILE_HELP
        )
        if st.button("Record these opt-outs", disabled=not upload) and upload:
            session.shop().jobs.suppress(session.on_disk(upload))
            session.clear("opt-outs")
            st.rerun()
        outcome("suppress", "opted out")
        if overview.suppressed:
            with st.expander("Download them, for a platform to exclude"):
                downloads.show("opt-outs", "opt-outs", overview.version)
    with erasure, ui.guarded():
        ui.heading("Erasure", "These people are deleted from everything here, and cannot be imported again.")
        upload = st.file_uploader("A list of people to erase", key=session.fresh_key("erasure"), help=ui.FILE_HELP)
        folder = st.text_input("Folder for the platforms' removal files", "~/lookalike-removals")
        sure = st.checkbox("I understand that this cannot be undone", key=session.fresh_key("sure"))
        if st.button("Erase these people", disabled=not (upload and sure and folder.strip())) and upload:
            session.shop().jobs.forget(session.on_disk(upload), folder.strip())
            session.clear("erasure", "sure")
            st.rerun()
        outcome("forget", "erased")


def outcome(kind: str, done: str) -> None:
    if watching.watch(kind):
        return
    for job in [job for job in watching.jobs_of(kind)[:1] if job.result]:
        report = ChoiceReport.model_validate(job.result)
        strangers = f" {report.strangers:,} rows name nobody known here, and will hold for later imports." * bool(
            report.strangers
        )
        ui.note(f"Last list, {ui.ago(job.created_at)}: {report.people:,} people {done}.{strangers}", "good")
        for note in [
            *report.notes,
            *(f"{count:,} rows had no effect: {why}." for why, count in report.unreadable.items()),
        ]:
            ui.message(note, "warning")
        for file in filter(Path.exists, map(Path, job.result.get("removal_files", []))):
            label = f"Download the removals for {ui.PLATFORMS.get(file.name.split('-')[2], 'Parquet')}"
            st.download_button(label, file.read_bytes, file.name, key=file.name, on_click="ignore")
