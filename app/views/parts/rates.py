"""Exchange rates, without which amounts in different currencies are never added."""

from collections.abc import Sequence

import streamlit as st

from lookalike.ingest import Preview

from ... import controls, ui
from .file_options import CURRENCIES


def show(key: str, previews: Sequence[Preview] = ()) -> dict[str, float]:
    """The rates as they are shown. It opens by itself where the previews name several currencies."""
    found = sorted({code for preview in previews for code in preview.currencies})
    known = {code: rate for preview in previews for code, rate in preview.reading.rates.items()}
    usual = next((preview.currency for preview in previews if preview.currency), None)
    with st.expander("Exchange rates", expanded=len(found) > 1, key=f"rates {key} {len(found) > 1}"):
        if len(found) > 1:
            ui.note(f"Your orders are in {', '.join(found)}. Rates are remembered for later imports.", "quiet")
        left, right = st.columns(2)
        with right:
            label = "Other currencies that your orders have" if found else "Currencies that your orders have"
            codes = sorted({*found, *controls.several(label, CURRENCIES, f"currencies {key}")})
        if len(codes) < 2:
            return {}
        with left:
            home = controls.one("Keep totals in", codes, f"totals in {key} {usual}", usual)
        if home is None:
            return {}
        rates = {home: 1.0}
        for code, place in zip([code for code in codes if code != home], ui.grid(4), strict=False):
            with place:
                before = known.get(code) if home == usual else None
                label = f"One {ui.for_a_label(code)} is worth, in {ui.for_a_label(home)}"
                rate = controls.number(label, f"rate {key} {code} {home}", before)
            rates |= {} if rate is None else {code: rate}
        return rates
