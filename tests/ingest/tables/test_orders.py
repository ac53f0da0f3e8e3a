"""What later exports and returns do to the orders that came before."""

import pytest

from lookalike import InputError

HEADER = "order_id,user_id,sku,date,value,status\n"
# Orders that never change, which make a file an export rather than a list of corrections.
JANUARY = "1,a,A,2025-01-05 10:01,10,paid\n2,b,B,2025-01-06 10:02,20,paid\n"
JUNE = "9,c,C,2025-06-01 10:03,30,paid\n"


def order(value=100, status="paid", who="d", item="D", when="2025-01-04 09:07"):
    return f"5,{who},{item},{when},{value},{status}\n"


@pytest.mark.parametrize(
    ("old", "new", "spend"),
    [
        (order(), order(status="refunded"), {}),
        (order(), order(status="wc-cancelled"), {}),
        (order(status="pending"), order(), {"d": 100}),
        (order(), order(60), {"d": 60}),
        (order() + order(7, item="E"), order(), {"d": 100}),
        (order(), order(who="e"), {"e": 100}),
        (order(), order(when="2025-01-05 08:00"), {"d": 100}),
        (order() + order(-10, item="discount"), order() + order(-15, item="discount"), {"d": 85}),
    ],
)
def test_the_newest_word_on_an_order_wins_in_whichever_order_exports_come(new_shop, old, new, spend):
    older, newer = HEADER + old + JANUARY, HEADER + new + JANUARY + JUNE
    for files in ([older, newer, older], [newer, older]):
        shop = new_shop()
        for file in files:
            shop.load(events=file)
        assert shop.spend() == {"a": 10, "b": 20, "c": 30} | spend


@pytest.mark.parametrize(("change", "spend"), [(order(60), {"d": 60}), (order(status="refunded"), {})])
def test_a_file_of_only_the_changed_orders_wins_and_outlasts_the_old_export(shop, change, spend):
    export = HEADER + order() + JANUARY + JUNE
    shop.load(events=export)
    shop.load(events=HEADER + change)
    [file] = shop.load(events=export + "\n").files
    assert shop.spend() == {"a": 10, "b": 20, "c": 30} | spend
    assert file.skipped == {"an older state of an order": 1, "already imported": 3}


def test_an_edit_is_counted_as_updated_and_the_time_of_export_settles_doubt(shop):
    shop.load(events=HEADER + order() + JANUARY + JUNE)
    january_again = HEADER + order(60) + JANUARY
    assert "--exported-at" in shop.load(events=january_again).files[0].notes[0]
    assert shop.spend()["d"] == 100
    [file] = shop.load(events=january_again, exported_at="2025-07-01").files
    assert (shop.spend()["d"], file.added, file.updated) == (60, 0, 1)


def test_a_cancelled_order_can_be_taken_up_again(shop):
    for file in (order(status="cancelled"), order() + JUNE):
        shop.load(events=HEADER + file)
    assert shop.spend()["d"] == 100


def test_a_payment_can_fail_later_and_then_go_through(new_shop):
    for first, second, spend in (("paid", "failed", {}), ("failed", "paid", {"d": 100})):
        shop = new_shop()
        for status in (first, second, first):
            shop.load(events=HEADER + order(status=status) + JUNE)
        assert shop.spend() == {"c": 30} | spend


def test_a_column_of_update_times_decides(shop):
    for value, updated in ((60, "2025-02-01"), (100, "2025-01-04")):
        shop.load(events=f"order_id,user_id,sku,date,value,Updated at\n5,d,D,2025-01-04,{value},{updated}\n")
    assert shop.spend() == {"d": 60}


def test_a_file_without_a_status_does_not_bring_a_refunded_order_back(shop):
    shop.load(events=HEADER + order(status="refunded") + JANUARY)
    shop.load(events="order_id,user_id,sku,date,value\n5,d,D,2025-01-04 09:07,100\n9,c,C,2025-06-01,30\n")
    assert shop.spend() == {"a": 10, "b": 20, "c": 30}


def test_a_file_without_prices_wipes_none(shop):
    shop.load(events=HEADER + order(status="pending") + JANUARY)
    shop.load(events="order_id,user_id,sku,date,status\n5,d,D,2025-01-04 09:07,shipped\n1,a,A,2025-01-05,shipped\n")
    assert shop.spend() == {"a": 10, "b": 20, "d": 100}


def test_two_systems_may_use_the_same_order_numbers(shop):
    shop.load(events=HEADER + JANUARY + "3,c,C,2025-01-07,30,paid\n")
    shop.load(events=HEADER + "1,x,A,2025-03-01 11:11,1,paid\n3,y,Y,2025-01-07,2,paid\n")
    assert shop.spend() == {"a": 10, "b": 20, "c": 30, "x": 1, "y": 2}


def test_an_export_may_be_cut_in_the_middle_of_an_order(shop):
    shop.load(events=HEADER + JANUARY + order())
    shop.load(events=HEADER + order(7, item="E") + JUNE)
    assert shop.spend()["d"] == 107
    shop.load(events=HEADER + JANUARY + order() + order(7, item="E") + JUNE)
    assert shop.spend()["d"] == 107


def test_rows_without_order_numbers_are_refunded_and_not_doubled(shop):
    shop.load(events=HEADER + order() + JANUARY)
    loose = "user_id,sku,date,value,status\nd,D,2025-01-04 09:07,100,{}\na,A,2025-01-05 10:01,10,paid\n"
    assert shop.load(events=loose.format("paid")).total_value == 130
    assert shop.load(events=loose.format("refunded")).total_value == 30
    assert shop.load(events=loose.format("paid")).total_value == 30


BOUGHT = HEADER + order() + order(50, item="E") + "6,d,F,2025-02-01 10:04,8,paid\n"


@pytest.mark.parametrize(
    ("returns", "values"),
    [
        ("order_id,user_id,sku,date,value\n5,d,D,2025-03-01,-100\n", [8, 50]),
        ("order_id,user_id,sku,date,quantity,price\nC77,d,D,2025-03-01,-2,20\n", [8, 50, 60]),
        ("user_id,sku,date,value,event_type\nd,E,2025-03-01,50,Refund\n", [8, 100]),
        ("user_id,sku,date,value\nd,F,2025-01-20,-8\n", [8, 50, 92]),
        ("user_id,sku,date,quantity\nd,E,2025-03-01,-1\n", [8, 100]),
        ("user_id,sku,date,value\nd,goodwill,2025-03-01,-18\n", [0, 50, 90]),
        ("user_id,sku,date,value\nd,goodwill,2025-03-01,-160\n", [-2, 0, 0]),
        ("Order ID,Refund date,Refund amount\n5,2025-03-01,30\n", [8, 50, 70]),
        ("order_id,date,status\n5,2025-03-01,cancelled\n", [8]),
        ("user_id,date,value\nd,2025-03-01,-3\n", [5, 50, 100]),
        ("user_id,sku,date,value,status\nd,E,2025-03-01,50,returned\n", [8, 100]),
        ("user_id,sku,date,value,status\nd,G,2025-03-01,50,returned\n", [8, 50, 100]),
        (HEADER + order(30, "refunded", when="2025-03-01"), [8, 50, 70]),
        ("order_id,user_id,date,event_name\n5,d,2025-03-01,refund\n", [8]),
        (
            HEADER[:-1] + ",Refunded Amount\n" + order()[:-1] + ",30\n" + order(50, item="E")[:-1] + ",30\n",
            [8, 50, 70],
        ),
    ],
)
def test_a_return_in_a_later_file_is_taken_off_once(shop, returns, values):
    shop.load(events=BOUGHT)
    for file in (returns, returns, BOUGHT):
        found = shop.load(events=file)
        assert sorted(shop.table("events")["value"]) == values
    assert (found.total_value, found.last_event.month) == (sum(values), 2)


def test_returns_of_one_order_in_several_files_add_up_and_may_come_first(shop):
    shop.load(events=HEADER + "5,d,D,2025-03-01,-10,\n")
    shop.load(events=BOUGHT)
    shop.load(events=HEADER + "5,d,E,2025-03-08,-20,\n")
    assert shop.spend() == {"d": 128}


@pytest.mark.parametrize("number", ["5", "C77"])
def test_a_refund_that_two_files_report_is_taken_off_once(shop, number):
    shop.load(events=HEADER + order(status="refunded") + "6,d,F,2025-02-01 10:04,8,paid\n")
    shop.load(events=HEADER + f"{number},d,D,2025-03-01,-100,\n")
    assert shop.spend() == {"d": 8}


def test_a_history_of_payments_has_the_refund_after_the_sale(shop):
    shop.load(events=BOUGHT + order(40, "refunded", when="2025-03-01"))
    assert shop.spend() == {"d": 118}


def test_a_return_takes_someone_out_of_the_top_spenders(shop):
    shop.load(events=HEADER + "".join(f"{n},u{n},A,2025-01-05,{100 + n},paid\n" for n in range(30)))
    assert "u29" in shop.workspace.add_rule_seed("top", top_spenders=20).members()["user_id"]
    shop.load(events=HEADER + "29,u29,A,2025-02-05,-100,\n")
    shop.workspace.export_seed("top", shop.folder / "top.csv")
    assert "u29" not in (shop.folder / "top.csv").read_text()


def test_posted_lines_add_to_their_order_until_an_export_states_it(shop):
    line = {"user_id": "d", "order_id": "5", "timestamp": "2025-01-04T09:07:00"}
    for posted in ({"item_id": "D", "value": 100}, {"item_id": "E", "value": 7}, {"item_id": "E", "value": 7}):
        shop.post(line | posted)
    assert (shop.spend(), len(shop.workspace.imports())) == ({"d": 107}, 1)
    shop.load(events=HEADER + order(60))
    assert shop.spend() == {"d": 60}
    shop.post(line | {"item_id": "D", "event_type": "order_cancelled", "timestamp": "2025-01-05T09:00:00"})
    assert shop.spend() == {}


def test_a_guess_that_the_values_contradict_is_dropped(new_shop):
    tickets = "user_id,sku,date,Event ID\n" + "".join(f"u{n},T,2025-01-05,class-{n % 3}\n" for n in range(9))
    shop = new_shop()
    assert shop.load(events=tickets).events == 9
    assert shop.load(events="user_id,sku,date,Event ID\nu1,T,2025-02-05,class-1\n").events == 10
    members = "user_id,sku,date,Status\na,T,2025-01-05,active\nb,T,2025-01-05,expired\nc,T,2025-01-05,cancelled\n"
    found = new_shop().load(events=members)
    assert (found.events, "not taken for status" in found.files[0].notes[0]) == (3, True)
    assert new_shop().load(events=members, columns={"events": {"status": "Status"}}).events == 1


def test_a_file_that_is_mostly_unreadable_is_refused(shop):
    shop.load(events=BOUGHT)
    with pytest.raises(InputError, match=r"Most of the 4 rows.*a time that cannot be read \(3\)"):
        shop.load(events=HEADER + order(when="########") * 3 + JUNE, replace=True)
    for file, replace in ((order("", item="") + order(status="refunded"), False), (order(status="refunded"), True)):
        with pytest.raises(InputError, match="is a sale"):
            shop.load(events=HEADER + file, replace=replace)
    assert shop.spend() == {"d": 158}


def test_absurd_amounts_and_years_are_skipped_and_counted(shop):
    absurd = order("1e308") * 2 + order(when="0001-01-01T00:00:00+01:00") + order(when="9999-12-31 00:00:00")
    found = shop.load(events=HEADER + absurd + JANUARY * 2)
    assert found.files[0].skipped == {"an amount that cannot be read": 2, "a time that cannot be read": 2}
    assert found.total_value == 60


def test_unmapping_the_price_does_not_bring_in_the_total(shop):
    events = "user_id,sku,date,Price,Total\na,A,2025-01-05,3,99\n"
    assert shop.load(events=events, columns={"events": {"unit_price": ""}}).total_value == 0
