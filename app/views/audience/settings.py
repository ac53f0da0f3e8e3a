"""An audience after it is built: its refresh, its schedule, its name."""

import streamlit as st

from lookalike.insights import Audience
from lookalike.operations import schedule_name
from lookalike.store import NAMED_CRONS

from ... import controls, session, ui
from ..parts.file_options import ZONES


def show(audience: Audience) -> None:
    shop, name, key = session.shop(), audience.name, audience.key
    left, right = st.columns([3, 2], gap="large")
    with left, ui.guarded():
        ui.heading("Refresh", "Build it again from today's data, with the same settings and holdout.")
        if bands := audience.bands():
            ui.note(f"Its other bands are refreshed with it, so that they never overlap: {', '.join(bands)}.")
        if st.button("Refresh now", key=f"refresh {key}"):
            shop.jobs.refresh(name)
            st.rerun()
        scheduled(audience)
    with right, ui.guarded():
        ui.heading("Rename or delete")
        new_name = controls.text("New name", f"name {key} {name}", name)
        if st.button("Rename", disabled=new_name == name, key=f"rename {key}"):
            with ui.guarded():
                shop.rename_audience(name, new_name)
                ui.go("audience", audience=new_name)
        warning = f"Delete the audience {name}, with its schedule and holdout? Downloaded files stay."
        if controls.confirmed("Delete", warning, "Yes, delete it", key):
            shop.delete_audience(name)
            ui.go("audience")


def scheduled(audience: Audience) -> None:
    jobs, key = session.shop().jobs, audience.key
    for schedule in [schedule for schedule in jobs.schedules() if schedule.name == schedule_name(audience.name)]:
        every = next((word for word, cron in NAMED_CRONS.items() if cron == schedule.cron), f"at {schedule.cron}")
        folder = schedule.request.arguments.get("folder")
        ui.note(f"It is refreshed {every}" + (f", and exported to {folder}." if folder else "."), "good")
        if schedule.next_run:
            ui.note(f"Next: {schedule.next_run:%-d %b %Y, %H:%M}, in the time zone {schedule.timezone}.", "quiet")
        if st.button("End the schedule", key=f"unschedule {key}"):
            jobs.unschedule(schedule.name)
            st.rerun()
        return
    with st.container(border=True):
        often, where = st.columns(2)
        with often:
            choices = {word: word.capitalize() for word in NAMED_CRONS}
            every = controls.one("Refresh on a schedule", choices, f"every {key}", "daily") or ""
        with where:
            own = st.context.timezone if st.context.timezone in ZONES else "UTC"
            zone = controls.one("In the time zone", ZONES, f"zone {key}", own) or own
        folder = controls.text("And export it to this folder", f"folder {key}", placeholder="No files")
        ui.note(f"Folders are made on the server, inside {session.exports()}.", "quiet")
        to = controls.several("For", ui.PLATFORMS, f"platforms {key}", ["meta"], disabled=not folder)
        if st.button("Save the schedule", key=f"schedule {key}", disabled=bool(folder and not to)):
            target = session.export_folder(folder) if folder else None
            jobs.schedule_refresh(audience.name, every, target, timezone=zone, to=to, within=session.exports())
            st.rerun()
