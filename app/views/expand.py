"""From a seed to an audience, with the trade between size and quality in view."""

from typing import Any

import streamlit as st

from lookalike.audiences.holdout import power_sentence
from lookalike.insights.overview import Overview
from lookalike.insights.quality import Quality
from lookalike.insights.report import NO_DIFFERENT
from lookalike.settings import ExpandOptions, audience_name
from lookalike.sizes import people_in

from .. import charts, session, ui, watching
from . import filters

PERCENTAGES = [f"{share:g}%" for share in (0.1, 0.2, 0.5, 1, 2, 3, 4, 5, 7.5, 10, 15, 20, 25, 30, 40, 50, 75, 100)]
COUNTS = [int(step * 10**power) for power in range(1, 10) for step in (1, 1.5, 2, 3, 5, 7.5)]
CONTACTS = {"email-or-phone": "An email or a phone", "email": "An email", "phone": "A phone", "email-and-phone": "Both"}


def show() -> None:
    ui.title("Expand", "A small audience is closest to your seed. A large one reaches more people.")
    shop, overview = session.shop(), session.overview()
    seeds = {seed.name: seed for seed in shop.seeds()}
    if overview is None or not seeds:
        ui.next_step("An audience grows from a seed, and there is none yet.", "seeds", "Add a seed")
        return
    if not shop.training():
        if not watching.watch("train"):
            ui.next_step("The model has to learn from your data first.", "data", "Go to Data")
        return
    seed = ui.choose("Seed", list(seeds), "seed")
    quality = quality_of(seed, seeds[seed].version.name)
    if quality and not quality.distinctive:
        ui.note(f"This seed is weak. {NO_DIFFERENT}", "warning")
    for warning in seeds[seed].warnings:
        ui.note(warning, "warning")
    sizing, shaping = st.columns([5, 3], gap="large")
    with shaping:
        options = shaped(overview, seed)
    key = seeds[seed].version.name, overview.version, options["where"], options["exclude"], options["has"]
    eligible = session.remembered("eligible", key, lambda: shop.eligible(seed, **options))
    if not eligible:
        ui.note("Nobody is left after these filters and exclusions. Loosen them.", "warning")
        return
    with sizing:
        size = sized(quality, eligible, options["holdout"])
    with shaping:
        unit = [
            smaller
            for smaller in (PERCENTAGES if "%" in size else map(str, COUNTS))
            if people_in(smaller, eligible) < people_in(size, eligible)
        ]
        start = st.selectbox(
            "Skip the best",
            unit,
            None,
            placeholder="Nobody",
            help="For bands that do not overlap: build 1%, then 5% and skip 1%.",
        )
    build(seed, f"{start}-{size}" if start else size, options)


def quality_of(seed: str, version: str) -> Quality | None:
    """The last curve stays in view while a newer one is worked out."""
    if quality := session.shop().seed_quality(seed):
        return session.remember("quality", version, quality)
    watching.ensure("assess", seed, lambda: session.shop().jobs.assess_seed(seed))
    return session.recalled("quality", version)


def shaped(overview: Overview, seed: str) -> dict[str, Any]:
    shop = session.shop()
    others = sorted({*(each.name for each in shop.seeds()), *(each.name for each in shop.audiences())} - {seed})
    options: dict[str, Any] = {
        "has": st.selectbox(
            "People must have", CONTACTS, None, CONTACTS.__getitem__, placeholder="No contact detail needed"
        ),
        "exclude": st.multiselect("Leave out", others, placeholder="Other seeds and audiences"),
        "where": filters.show(overview, "audience"),
    }
    helps = "A random share that is never exported, so that you can measure what the campaign really did."
    options["holdout"] = st.selectbox("Holdout", ["5%", "10%", "20%", "50%"], None, placeholder="None", help=helps)
    if shop.ctr_models():
        titles = overview.top_items
        options["for_item"] = st.selectbox(
            "Order by the chance of a click on", titles, None, titles.__getitem__, placeholder="No ad"
        )
    return options


def sized(quality: Quality | None, eligible: int, holdout: str | None) -> str:
    if st.segmented_control("Size as", ["Percentage", "People"], default="Percentage", required=True) == "Percentage":
        size = str(st.select_slider("Size", PERCENTAGES, "5%"))
    else:
        counts = [0, *(count for count in COUNTS if count < eligible), eligible][-40:]
        usual = min(counts[1:], key=lambda count: abs(count - eligible / 20))
        size = str(st.select_slider("Size", counts, usual, "{:,}".format) or 1)
    count = people_in(size, eligible)
    if quality is None:
        ui.metrics({"People": count, "Eligible": eligible})
        return size
    lift, recall = quality.at(count / eligible)
    ui.metrics(
        {
            "People": count,
            "Lift over random": f"{lift:.1f}\N{MULTIPLICATION SIGN}",
            "Seed-like people found": f"{recall:.0%}",
        }
    )
    charts.curve(quality, count / eligible)
    advice = (
        f"Suggested size: {quality.suggested_reach * 100:g}% of the {eligible:,} eligible people. "
        if quality.suggested_reach
        else ""
    )
    ui.note(
        f"{advice}The shaded band is the range that lift likely falls in. The curve ignores filters and exclusions.",
        "quiet",
    )
    if holdout:
        ui.note(power_sentence(count - (held := people_in(holdout, count)), held), "quiet")
    return size


def build(seed: str, size: str, options: dict[str, Any]) -> None:
    shop, default = session.shop(), audience_name(seed, None, ExpandOptions.of(size=size))
    name = st.text_input("Name of the audience", placeholder=default, width=420).strip() or default
    taken = name in [audience.name for audience in shop.audiences()]
    if taken:
        ui.note(f"An audience named {name} exists. Building replaces it, and keeps its holdout.", "warning")
    if st.button("Replace the audience" if taken else "Build the audience", type="primary"):
        shop.jobs.expand(seed, size, name, report=True, **options)
        ui.go("audience", audience=name)
