"""Every chart. Colours mean the same throughout: audience, seed, base."""

from typing import Any

import altair as alt
import polars as pl
import streamlit as st

from lookalike.ctr import ClickReport
from lookalike.insights import Dot, Factor, Quality, Report

from .theme import ACTIVE, AUDIENCE, BASE, INK, SEED

WHO = {"Audience": AUDIENCE, "Seed": SEED, "Base": BASE}
CHOICES = {"Look-alikes": AUDIENCE, "Most active people": ACTIVE, "Random": BASE}
LIFT = "Lift (times better than random)"


def draw(chart: Any, height: int, description: str) -> None:
    st.altair_chart(chart.properties(height=height, background="transparent"), width="stretch", alt=description)


def coloured(field: str, colours: dict[str, str], **legend: Any) -> alt.Color:
    scale = alt.Scale(domain=list(colours), range=list(colours.values()))
    return alt.Color(f"{field}:N", scale=scale, legend=alt.Legend(title=None, orient="top", **legend))


def names_axis(field: str, widest: int, sort: Any = None) -> alt.Y:
    return alt.Y(f"{field}:N", title=None, sort=sort, axis=alt.Axis(labelLimit=widest))


def curve(quality: Quality, reach: float) -> None:
    points = pl.DataFrame([point.model_dump() for point in quality.curve])
    lines = points.select(
        "reach", **{"Look-alikes": "lift", "Most active people": "most_active_lift"}, Random=pl.lit(1.0)
    )
    rows = lines.cast(pl.Float64).unpivot(index="reach", variable_name="choice", value_name="lift").drop_nulls()
    axis = alt.Axis(format="~%", values=[0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1], labelOverlap=False)
    x = alt.X("reach:Q", title="Reach (share of the eligible people)", axis=axis).scale(type="log", nice=False)
    area = alt.Chart(points).mark_area(color=AUDIENCE, opacity=0.12)
    band = area.encode(x, alt.Y("low:Q", title=LIFT), alt.Y2("high"))
    tips = [alt.Tooltip("choice:N"), alt.Tooltip("reach:Q", format="~%"), alt.Tooltip("lift:Q", format=".1f")]
    colours = {name: colour for name, colour in CHOICES.items() if name in rows["choice"]}
    line = alt.Chart(rows).mark_line(strokeWidth=2.5)
    drawn = line.encode(x, alt.Y("lift:Q", title=LIFT), coloured("choice", colours), tooltip=tips)
    here = alt.Chart(pl.DataFrame({"reach": [reach], "label": ["This size"]})).encode(x)
    marker = here.mark_rule(color=INK, strokeDash=[4, 4]) + here.mark_text(color=INK, y=-8).encode(text="label:N")
    draw(band + drawn + marker, 330, "Lift against reach")


def lift(report: Report) -> None:
    lifts = zip(CHOICES, (report.lift, report.most_active_lift, 1.0), strict=True)
    rows = [{"choice": name, "lift": value, "label": f"{value:.1f}"} for name, value in lifts if value is not None]
    bars = alt.Chart(pl.DataFrame(rows)).encode(alt.X("lift:Q", title=LIFT), names_axis("choice", 200))
    filled = bars.mark_bar(cornerRadiusEnd=3, size=34).encode(coloured("choice", CHOICES).legend(None))
    labels = bars.mark_text(align="left", dx=6, fontSize=14, color=INK).encode(text="label:N")
    draw(filled + labels, 330, "Lift of each choice")


def factors(found: list[Factor]) -> None:
    shares = [
        {"trait": factor.label, "who": who, "share": share}
        for factor in found
        for who, share in zip(WHO, (factor.audience, factor.seed, factor.base), strict=True)
        if share is not None
    ]
    bars = alt.Chart(pl.DataFrame(shares)).mark_bar(cornerRadiusEnd=2)
    encoded = bars.encode(
        alt.X("share:Q", title="Share of people", axis=alt.Axis(format="%", tickCount=5)),
        names_axis("trait", 230),
        alt.YOffset("who:N", sort=list(WHO)),
        coloured("who", WHO),
        tooltip=["trait:N", "who:N", alt.Tooltip("share:Q", format=".1%")],
    )
    draw(encoded, 150 + 42 * len(found), "Traits of the audience, the seed and the base")


def people_map(dots: list[Dot]) -> None:
    quiet = alt.Axis(labels=False, ticks=False, grid=False)
    points = alt.Chart(pl.DataFrame([dot.model_dump() for dot in dots])).mark_circle(size=28, opacity=0.65)
    encoded = points.encode(
        alt.X("x:Q", title="More like the seed →", axis=quiet, scale=alt.Scale(zero=False, nice=False, padding=10)),
        alt.Y("y:Q", title="Other differences", axis=quiet, scale=alt.Scale(zero=False, nice=False, padding=10)),
        coloured("who", WHO, symbolOpacity=1),
    )
    draw(encoded, 400, "A map of the seed, the audience and the base")


def overlaps(shares: dict[str, float]) -> None:
    rows = pl.DataFrame({"audience": list(shares), "share": list(shares.values())})
    x = alt.X("share:Q", title="Share of this audience that is also in it").axis(format="%").scale(domain=[0, 1])
    bars = alt.Chart(rows).encode(x, names_axis("audience", 260, sort="-x"))
    filled = bars.mark_bar(color=AUDIENCE, size=20, cornerRadiusEnd=3)
    labels = bars.mark_text(align="left", dx=6, color=INK).encode(alt.Text("share:Q", format=".0%"))
    draw(filled + labels, 80 + 34 * len(rows), "Overlap with other audiences")


def calibration(reports: list[ClickReport]) -> None:
    bins = [{"model": report.model.upper(), **part.model_dump()} for report in reports for part in report.bins]
    rows = pl.DataFrame(bins)
    x = alt.X("predicted:Q", title="Predicted click rate", axis=alt.Axis(format="~%", tickCount=6))
    y = alt.Y("actual:Q", title="Actual click rate", axis=alt.Axis(format="~%", tickCount=6))
    colours = dict(zip(rows["model"].unique(maintain_order=True), (INK, AUDIENCE, SEED, ACTIVE), strict=False))
    ends = [0, rows["predicted"].max()]
    diagonal = pl.DataFrame({"predicted": ends, "actual": ends}, strict=False)
    ideal = alt.Chart(diagonal).mark_line(color=BASE, strokeDash=[4, 4])
    drawn = alt.Chart(rows).mark_line(point=True).encode(x, y, coloured("model", colours))
    draw(ideal.encode(x, y) + drawn, 340, "Predicted against actual click rates")


def attention(past: pl.DataFrame) -> None:
    names = pl.coalesce(pl.selectors.by_name("title", "item_id", require_all=False))
    rows = past.select(
        "attention",
        item=pl.format("{}. {}, {}", pl.int_range(pl.len()) + 1, names, pl.col("timestamp").dt.date()),
        points=pl.col("effect") * 100,
    )
    bars = alt.Chart(rows).mark_bar(size=16)
    encoded = bars.encode(
        alt.X("points:Q", title="Effect on the chance of a click (percentage points)"),
        names_axis("item", 360),
        color=alt.condition(alt.datum.points > 0, alt.value(AUDIENCE), alt.value(SEED)),
        tooltip=["item:N", alt.Tooltip("points:Q", format=".2f"), alt.Tooltip("attention:Q", format=".2f")],
    )
    draw(encoded, 80 + 28 * len(rows), "The past items behind a score")
