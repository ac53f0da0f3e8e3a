"""Makes a platform's file, says who is in it, and offers it."""

import streamlit as st

from lookalike.delivery.downloads import Download
from lookalike.delivery.sources import Kind

from .. import session, ui


def show(kind: Kind, name: str, version: str) -> None:
    """`version` changes with the people, so that a file made before an opt-out is not offered after it."""
    to = st.segmented_control(
        "For", ui.PLATFORMS, default="meta", required=True, format_func=ui.PLATFORMS.__getitem__, key=f"{kind} to"
    )
    sent = any((past.kind, past.name, past.to) == (kind, name, to) for past in session.shop().exports())
    changes = sent and st.checkbox("Only the additions and removals since the last file", key=f"{kind} changes")
    slot = f"download {kind} {to} {changes} {name}"
    download: Download | None = session.recalled(slot, version)
    if download is None:
        if st.button(f"Make the file for {ui.PLATFORMS[to]}", type="primary", key=f"{kind} make"):
            with st.spinner("Checking consent, and hashing"):
                session.remember(slot, version, session.shop().download(name, to, kind, changes=changes))
            st.rerun()
        return
    report = download.report
    left_out = "; ".join(f"{count:,} ({reason})" for reason, count in report.left_out.items())
    if not (report.rows or report.removed):
        advice = " Import a customer list with emails or phones on the Data page." * ("no usable" in left_out)
        ui.note(f"Nobody can go into this file. Left out: {left_out or 'nobody'}.{advice}", "warning")
        return
    held = (
        f"{report.added:,} additions and {report.removed:,} removals" if report.changes else f"{report.rows:,} people"
    )
    ui.note(f"The file holds {held}." + f" Left out: {left_out}." * bool(left_out), "good")
    for warning in report.warnings:
        ui.message(warning, "warning")
    label, icon = f"Download for {ui.PLATFORMS[to]}", ":material/download:"
    st.download_button(
        label,
        download.content,
        download.name,
        download.media_type,
        f"{kind} get",
        on_click="ignore",
        type="primary",
        icon=icon,
    )
