"""Keeps real people out of a workspace that holds the demo's generated shop."""

import polars as pl

from lookalike.common import InputError, NotReady
from lookalike.store import Dataset, Store

MARKER = ".generated-data-version"  # present where the demo was loaded
GENERATED_PERSON = pl.col("user_id").str.contains(r"^demo-\d{6,}$")
GENERATED_ITEM = pl.col("item_id").str.contains(r"^SKU-\d{5,}$")


def holds_demo(store: Store, dataset: Dataset) -> bool:
    """Whether the demo was loaded here, and everyone is one of its people. A stranger's opt-out adds nobody."""
    if not (store.root / MARKER).exists():
        return False
    known = dataset.people().filter(pl.col("user_id").is_not_null(), pl.col("in_base") | ~pl.col("suppressed"))
    return known.select(GENERATED_PERSON.any() & GENERATED_PERSON.all()).collect().item()


def is_generated(store: Store) -> bool:
    try:
        return (store.root / MARKER).exists() and holds_demo(store, store.dataset())
    except NotReady:
        return False


def refuse_real_tables(store: Store, old: Dataset | None, new: Dataset) -> None:
    """Call this before `new` is published in place of `old`."""
    if old and holds_demo(store, old):
        added_items = new.items().slice(old.items().select(pl.len()).collect().item())
        if not (holds_demo(store, new) and added_items.select(GENERATED_ITEM.all()).collect().item()):
            raise refusal()


def refuse_real_events(store: Store, events: pl.DataFrame) -> None:
    """`events` are posted ones, with user_id and item_id."""
    generated = (GENERATED_PERSON & GENERATED_ITEM.fill_null(True)).fill_null(False)
    if is_generated(store) and not events.select(generated.all()).item():
        raise refusal()


def refusal() -> InputError:
    return InputError(
        "This workspace holds the demo's generated shop, which must not mix with real data. Use another workspace, or "
        "remove the demo first: on the Data page, or with `lookalike demo --remove`."
    )
