"""Choosing a schedule, and saying when it runs."""

import streamlit as st

from lookalike.store import NAMED_CRONS, Schedule

from ... import controls, ui
from .file_options import ZONES


def chosen(label: str, key: str) -> tuple[str, str]:
    """How often, and in which time zone: the browser's, unless the visitor chooses another."""
    often, where = st.columns(2)
    with often:
        every = controls.one(label, {word: word.capitalize() for word in NAMED_CRONS}, f"every {key}", "daily") or ""
    with where:
        own = st.context.timezone if st.context.timezone in ZONES else "UTC"
        return every, controls.one("In the time zone", ZONES, f"zone {key}", own) or own


def how_often(schedule: Schedule) -> str:
    return next((word for word, cron in NAMED_CRONS.items() if cron == schedule.cron), f"at {schedule.cron}")


def next_run(schedule: Schedule) -> None:
    if schedule.next_run:
        ui.note(f"Next: {schedule.next_run:%-d %b %Y, %H:%M}, in the time zone {schedule.timezone}.", "quiet")
