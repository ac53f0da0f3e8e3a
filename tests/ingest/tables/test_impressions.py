import polars as pl
import pytest

from lookalike import InputError
from lookalike.ingest import ImportOptions, read_unlabelled

HEADER = "user_id,item_id,timestamp,clicked,slot,bid\n"
ROWS = "b,Y,2025-01-02,1,01,2\na,X,2025-01-01,false,12,3\na,X,2025-01-01,false,12,3\n"


def test_impressions_keep_their_order_and_add_nobody_to_the_base(shop):
    found = shop.load(impressions=HEADER + ROWS, users="user_id\nb\n")
    assert (found.impressions, found.users, found.items) == (3, 1, 2)
    stored = shop.table("impressions").drop("timestamp")
    assert stored.rows() == [(0, 1, True, "01", 2), (1, 0, False, "12", 3), (1, 0, False, "12", 3)]
    assert shop.load(impressions=HEADER + "a,X,2025-01-01,0,12,3\n" * 3).files[0].added == 1
    assert shop.load(impressions=HEADER + ROWS, replace=True).impressions == 3


def test_impressions_need_no_ids_or_times(shop):
    shop.load(impressions=pl.DataFrame({"label": [0, 1], "I1": [None, -1], "C1": ["05db9164", "12e45678"]}))
    assert shop.table("impressions").rows()[1] == (None, None, None, True, -1, "12e45678")


def test_an_impression_id_settles_what_is_new_and_is_no_context(shop):
    shop.load(impressions="impression_id,clicked\ni1,0\ni1,0\n")
    assert shop.load(impressions="impression_id,clicked\ni1,1\ni2,0\n").impressions == 2
    assert shop.table("impressions").columns == ["person", "item", "timestamp", "clicked"]


@pytest.mark.parametrize("label", ["2", "-1", "0.5", "maybe"])
def test_a_label_is_yes_or_no(shop, label):
    with pytest.raises(InputError, match=f"0 or 1.*row 2 has '{label}'"):
        shop.load(impressions=f"item_id,clicked\nA,1\nA,{label}\n")


def test_unlabelled_rows_are_all_kept_and_typed_as_the_stored_ones(shop):
    shop.load(impressions=HEADER + ROWS)
    file = shop.file(pl.DataFrame({"Customer": ["b", None, "z"], "SKU": ["Q", None, "X"], "slot": [12, None, 7]}))
    written, typed = read_unlabelled(
        shop.store, shop.store.dataset(), file, ImportOptions(), shop.table("impressions").schema
    )
    assert written.equals(pl.read_parquet(file, glob=False))
    assert typed.rows() == [(1, None, None, "12"), (None, None, None, None), (None, 0, None, "7")]
