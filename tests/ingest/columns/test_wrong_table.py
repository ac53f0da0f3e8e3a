import pytest

from lookalike import InputError

ORDER_LINES = "user_id,item_id,timestamp,value\na,A,2025-01-05,10\nb,A,2025-01-06,20\n"
TOTALS = "Order ID,Email,Order Date,Total\n1,a@example.com,2025-01-05,10\n"
CUSTOMERS = "id,email,name,Created at,Total Spent\n1,a@example.com,A,2025-01-05,10\n"
PRODUCTS = "id,title,price\n1,Mug,3\n"
SHOWN = "user_id,item_id,timestamp,clicked\na,A,2025-01-05,1\na,B,2025-01-05,0\n"


@pytest.mark.parametrize(
    ("content", "given", "really"),
    [
        (ORDER_LINES, "users", "events"),
        (ORDER_LINES, "items", "events"),
        (ORDER_LINES, "impressions", "events"),
        (TOTALS, "users", "events"),
        (CUSTOMERS, "events", "users"),
        (CUSTOMERS, "items", "users"),
        (PRODUCTS, "users", "items"),
        (PRODUCTS, "events", "items"),
        (SHOWN, "events", "impressions"),
        (SHOWN, "users", "impressions"),
    ],
)
def test_a_file_of_another_table_is_refused_with_the_one_that_it_looks_like(shop, content, given, really):
    with pytest.raises(InputError, match=f"Import it as {really}"):
        shop.load(**{given: content})
    assert shop.workspace.imports() == []


@pytest.mark.parametrize(
    "users", [CUSTOMERS, "user_id,Title,Product,Created at,Tier\n1,Ms,Plus,2025-01-05,a\n", "id,title,age\n1,Dr,30\n"]
)
def test_a_customer_list_may_have_dates_products_and_amounts(shop, users):
    assert shop.load(users=users).users == 1


def test_a_customer_list_may_hold_everyone_twice(shop):
    assert shop.load(users="user_id,Title,Created at\n" + "1,Ms,2025-01-05\n2,Dr,2025-01-06\n" * 2).users == 2
