import json

import polars as pl
import pytest

from lookalike.ingest import limits
from lookalike.ingest.sources import json_text
from lookalike.ingest.sources.json_text import JsonText
from tests.ingest.sources.contract import FileContract, read, refused, table

ORDERS = [
    {
        "id": 7,
        "created_at": "2025-03-14T10:00:00+01:00",
        "total_price": "35.00",
        "customer": {"id": "007", "email": "ann@example.com"},
        "line_items": [
            {"sku": "mug", "quantity": 2, "price": "10.00"},
            {"sku": "tea", "quantity": 1, "price": "10.00"},
        ],
    },
    {
        "id": 8,
        "created_at": "2025-03-15T10:00:00+01:00",
        "total_price": "6.00",
        "customer": {"id": "008", "email": "bob@example.com"},
        "line_items": [{"sku": "tea", "quantity": 1, "price": "5.00"}],
    },
]


def records(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


def as_lines(found):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in found)


class TestJsonText(FileContract):
    source = JsonText

    def content(self, rows):
        return json.dumps(records(rows)).encode()


class TestJsonLines(TestJsonText):
    def content(self, rows):
        return (as_lines(records(rows)) or "{}").encode()


class TestWrappedJson(TestJsonText):
    def content(self, rows):
        return json.dumps({"total": 36, "data": {"customers": records(rows)}}, indent=2).encode()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_it_reads_the_same_as_windows_saves_it(tmp_path, encoding):
    assert read(tmp_path, as_lines(records(table())).replace("\n", "\r\n\r\n").encode(encoding)) == table()


@pytest.mark.parametrize(
    "wrapped",
    [
        json.dumps({"items": ORDERS, "total_count": 2}),
        json.dumps({"account_id": "acme", "orders": ORDERS}),
        json.dumps({"bestellungen": ORDERS}),
        json.dumps({"data": {"orders": {"edges": [{"node": order, "cursor": "x"} for order in ORDERS]}}}),
        as_lines({"orders": [order], "page": 1} for order in ORDERS),
        as_lines([order] for order in ORDERS),
    ],
)
def test_orders_give_a_row_for_each_line_whatever_wraps_them(tmp_path, wrapped):
    headers, *rows = read(tmp_path, wrapped.encode())
    assert headers[3:6] == ["customer.id", "customer.email", "line_items.sku"]
    assert [(row[0], row[3], row[5]) for row in rows] == [("7", "007", "mug"), ("7", "007", "tea"), ("8", "008", "tea")]


def test_one_order_is_no_wrapper_and_an_order_without_lines_keeps_its_row(tmp_path):
    assert [row[0] for row in read(tmp_path, json.dumps(ORDERS[0]).encode())] == ["id", "7", "7"]
    orders = [ORDERS[0] | {"line_items": [], "customer": None}, ORDERS[1]]
    assert [row[5] for row in read(tmp_path, json.dumps(orders).encode())] == ["line_items.sku", None, "tea"]


def test_numbers_keep_their_digits_and_odd_keys_are_only_text(tmp_path):
    text = b'[{"id": 123456789012345678901234567890, "a\'/~b": 1.234, "ID": "007", "": true}, {"id": 9007199254740993}]'
    assert read(tmp_path, text) == [
        ["id", "a'/~b", "ID", "column 4"],
        ["123456789012345678901234567890", 1.234, "007", "true"],
        ["9007199254740993", None, None, None],
    ]


def test_other_lists_are_cells_of_several_values(tmp_path):
    people = [{"id": 1, "tags": ["a", 2], "pets": [{"kind": "cat"}, {"kind": "dog"}]}, {"id": 2, "tags": "c"}]
    assert read(tmp_path, json.dumps(people).encode()) == [
        ["id", "tags", "pets.kind"],
        ["1", ["a", "2"], ["cat", "dog"]],
        ["2", ["c"], None],
    ]


@pytest.mark.parametrize("total", ["total_price", "revenue", "what we got"])
@pytest.mark.parametrize("numbered", [True, False])
def test_an_orders_own_total_is_never_multiplied_by_its_lines(shop, total, numbered):
    orders = [
        {"created_at": order["created_at"], total: order["total_price"], "customer": order["customer"]}
        | {"line_items": [{"sku": line["sku"]} for line in order["line_items"]]}
        | ({"id": order["id"]} if numbered else {})
        for order in ORDERS
    ]
    assert shop.load(events=as_lines(orders), columns={"events": {"value": total}}).events == 3
    assert shop.spend() == {"007": 35, "008": 6}


@pytest.mark.parametrize("form", [json.dumps, pl.DataFrame])
def test_lines_are_priced_and_nested_refunds_come_off_once(shop, form):
    refunds = [{"transactions": [{"amount": "3.00"}]}, {"transactions": [{"amount": "1.50"}]}]
    shop.load(events=form([ORDERS[0] | {"refunds": refunds}, ORDERS[1] | {"refunds": []}]))
    assert shop.spend() == {"007": 25.5, "008": 5}
    assert shop.match(json.dumps(ORDERS), value_column="total_price").people["value"].to_list() == [35, 6]
    assert shop.matched('["bob@example.com", "007"]') == ["008", "007"]


def test_lines_under_another_name_are_known_by_their_fields(shop):
    order = {"user_id": {"$oid": "ann"}, "date": {"$date": "2025-03-14"}, "returns": [{"sku": "tea", "qty": 1}]}
    shop.load(events=json.dumps([order | {"entries": ORDERS[0]["line_items"]}]))
    assert (shop.spend(), shop.table("items")["item_id"].to_list()) == ({"ann": 30}, ["mug", "tea"])


def test_nested_contact_details_are_not_kept_in_profiles_and_nested_refusals_count(shop):
    def person(name, state):
        addresses = [{"city": "Oslo", "phone": "+47 22 22 22 22"}]
        return {"id": name, "email_marketing_consent": {"state": state}, "addresses": addresses}

    shop.load(users=json.dumps({"customers": [person("ann", "subscribed"), person("bob", "unsubscribed")]}))
    assert shop.reachable() == ["ann"]
    assert shop.table("profiles").columns == ["person", "addresses.city"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"a":' * 10**5, "levels deep"),
        (b'{"user_id": "ann@example.com"}\n{"user_id": "b', "incomplete"),
        (b'[{"user_id": 1 "age": 2}]', "not valid JSON"),
        (b'[{"user_id": 1}] and more', "not valid JSON"),
        (b'// exported today\n{"user_id": 1}', "not valid JSON"),
        (b'[["user_id", "age"], [1, 2]]', "without names"),
        (b'{"orders": []}', "is empty"),
        (json.dumps([{"note": "x" * 10**4, "items": [{}] * 10**4}]).encode(), "times its size"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damaged_and_deep_files_are_refused(tmp_path, content, cause):
    refused(tmp_path, content, cause)


def test_one_object_is_limited_in_size_and_lines_are_not(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "JSON_OBJECT_BYTES", 100)
    refused(tmp_path, json.dumps({"orders": ORDERS}).encode(), "limit")
    assert len(read(tmp_path, as_lines(ORDERS).encode())) == 4


def test_brackets_in_text_are_no_nesting_wherever_a_block_ends(tmp_path, monkeypatch):
    monkeypatch.setattr(json_text, "BLOCK_CHARACTERS", 2)
    note = '\\"[' * 40 + "\\"
    assert read(tmp_path, json.dumps([{"note": note}]).encode()) == [["note"], [note]]


def test_a_header_in_brackets_is_no_json(tmp_path):
    assert read(tmp_path, b"[2025] export\nuser_id,age\n1,2\n") == [["user_id", "age"], ["1", "2"]]
