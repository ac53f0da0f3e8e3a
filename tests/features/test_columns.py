import numpy as np
import polars as pl
import pytest

from lookalike.features.columns import Column, between_knots
from lookalike.ingest import event_weight


def test_rare_and_missing_values_share_the_blank_token():
    column = Column.fit(pl.Series("city", ["a"] * 3 + ["b"]), fewest=2)
    assert column.encode(pl.Series(["a", "b", None, "new"])).toarray().tolist() == [[0, 1], [1, 0], [1, 0], [1, 0]]


def test_a_list_column_is_multi_valued():
    column = Column.fit(pl.Series("tags", [["a", "b"], ["a"]]), fewest=1)
    assert column.encode(pl.Series([["b", "a", "a"]])).toarray()[0] == pytest.approx([0, 0.5**0.5, 0.5**0.5])


def test_a_number_is_shared_between_its_knots():
    rows = between_knots(np.array([2.5, np.nan, 99]), np.array([0.0, 10.0])).toarray()
    assert rows.tolist() == [[0, 0.75, 0.25], [1, 0, 0], [0, 0, 1]]


def test_a_purchase_counts_for_more_than_a_view():
    kinds = pl.DataFrame({"event_type": ["Purchase", None, "add_to_cart", "page_view", "remove_from_cart"]})
    purchase, untyped, cart, view, removal = kinds.select(event_weight()).to_series()
    assert purchase == untyped > cart > view > removal
