"""Exports under the headers that shop and payment systems write. The rows are made up."""

# ruff: noqa: E501
import json
from datetime import UTC, datetime

import pytest

from lookalike import InputError

# Each has two customers, who kept 30 and 12 in all. The first sale was at 19:05 UTC on 14 January.
LAYOUTS = {
    "shopify": """Name,Email,Financial Status,Currency,Total,Created at,Lineitem quantity,Lineitem name,Lineitem price,Lineitem sku,Refunded Amount
#1,a@example.com,partially_refunded,USD,45,2025-01-14 14:05:00 -0500,2,Tea,10,T,5.00
#1,,,,,,1,Mug,15,M,
#2,b@example.com,paid,USD,17,2025-01-15 10:00:00 -0500,1,Cup,12,C,0.00
#3,b@example.com,voided,USD,17,2025-01-16 10:00:00 -0500,1,Cup,12,C,0.00
""",
    "woocommerce": """Order Number,Order Status,Order Date,Email (Billing),Order Refund Amount,Order Total Amount,SKU,Item #,Item Name,Quantity (- Refund),Item Cost
1,Completed,2025-01-14 19:05,a@example.com,10,45,T,1,Tea,3,10
2,Processing,2025-01-15 10:00,b@example.com,0,17,C,1,Cup,1,12
3,Pending payment,2025-01-16 10:00,b@example.com,0,17,C,1,Cup,1,12
""",
    "magento": """ID,Purchase Point,Purchase Date,Bill-to Name,Grand Total (Base),Grand Total (Purchased),Status,Customer Email,Subtotal,Total Refunded
000000001,Main,"Jan 14, 2025 07:05:00 PM",A,$35.00,$35.00,Complete,a@example.com,$28.00,$5.00
000000002,Main,"Jan 15, 2025 10:00:00 AM",B,$12.00,€11.00,Processing,b@example.com,$9.00,$0.00
000000003,Main,"Jan 16, 2025 10:00:00 AM",B,$12.00,$12.00,Suspected Fraud,b@example.com,$9.00,$0.00
000000004,Main,"Jan 17, 2025 10:00:00 AM",B,$12.00,$12.00,Closed,b@example.com,$9.00,$12.00
""",
    "bigcommerce": """Order ID,Customer ID,Customer Email,Order Date,Order Status,Subtotal (inc tax),Order Total (inc tax),Order Total (ex tax),Total Quantity,Order Currency Code,Refund Amount
100,0,a@example.com,01/14/2025 19:05,Partially Refunded,30,35,31,2,USD,5
101,0,b@example.com,01/15/2025 10:00,Awaiting Fulfillment,10,12,11,1,USD,0
102,7,c@example.com,01/16/2025 10:00,Disputed,10,12,11,1,USD,0
103,7,c@example.com,01/17/2025 10:00,Declined,10,12,11,1,USD,0
""",
    "stripe": """id,Created date (UTC),Amount,Amount Refunded,Currency,Captured,Description,Fee,Status,Customer ID,Customer Email,Disputed Amount,Dispute Status,Invoice ID
ch_1,2025-01-14 19:05:00,35.00,5.00,usd,true,Subscription creation,0.59,Paid,cus_A,a@example.com,,,in_1
ch_2,2025-01-15 10:00:00,12.00,0.00,usd,true,,0.59,Paid,cus_B,b@example.com,12.00,won,
ch_3,2025-01-16 10:00:00,50.00,0.00,usd,true,Gift,0.59,Paid,cus_B,b@example.com,50.00,lost,
ch_4,2025-01-17 10:00:00,50.00,0.00,usd,false,Gift,0.00,Paid,cus_B,b@example.com,,,
""",
    "square": """Date,Time,Time Zone,Category,Item,Qty,SKU,Gross Sales,Discounts,Net Sales,Tax,Transaction ID,Event Type,Customer ID
2025-01-14,11:05:00,Pacific Time (US & Canada),Tea,Tea,4,T,$44.00,-$4.00,$40.00,$3.00,T1,Payment,A
2025-01-15,10:00:00,Pacific Time (US & Canada),,,1,,$12.00,$0.00,$12.00,$1.00,T2,Payment,B
2025-01-16,10:00:00,Pacific Time (US & Canada),Tea,Tea,-1,T,-$11.00,$1.00,-$10.00,-$0.75,T3,Refund,A
""",
    "paypal": """Date,Time,TimeZone,Name,Type,Status,Currency,Gross,Fee,Net,From Email Address,To Email Address,Transaction ID,Item Title,Item ID,Reference Txn ID,Invoice Number
01/14/2025,11:05:00,PST,A,Express Checkout Payment,Completed,USD,35.00,-1.00,34.00,a@example.com,shop@example.com,1A,,,,9
01/15/2025,10:00:00,PST,B,Donation Payment,Completed,USD,12.00,-1.00,11.00,b@example.com,shop@example.com,2B,,,,
01/16/2025,10:00:00,PST,A,Payment Refund,Completed,USD,-5.00,0.00,-5.00,shop@example.com,a@example.com,3C,,,1A,
01/17/2025,10:00:00,PST,B,General Payment,Completed,USD,-7.00,0.00,-7.00,shop@example.com,b@example.com,4D,,,,
01/18/2025,10:00:00,PST,,General Withdrawal,Completed,USD,-20.00,0.00,-20.00,shop@example.com,,5E,,,,
01/19/2025,10:00:00,PST,,General Currency Conversion,Completed,EUR,9.00,0.00,9.00,shop@example.com,,6F,,,,
01/20/2025,10:00:00,PST,B,Website Payment,Completed,USD,8.00,0.00,8.00,b@example.com,shop@example.com,7G,,,,
01/21/2025,10:00:00,PST,B,Chargeback,Completed,USD,-8.00,0.00,-8.00,shop@example.com,b@example.com,8H,,,7G,
""",
    "amazon": """amazon-order-id\tpurchase-date\torder-status\tbuyer-email\tproduct-name\tsku\tasin\titem-status\tquantity\tcurrency\titem-price\titem-tax\titem-promotion-discount
1-1\t2025-01-14T19:05:00+00:00\tShipped\ta@example.com\tTea\tT\tB01\tShipped\t3\tUSD\t33.00\t2\t3.00
1-1\t2025-01-14T19:05:00+00:00\tShipped\ta@example.com\tMug\tM\tB02\tCancelled\t1\tUSD\t9.00\t0\t
1-2\t2025-01-15T10:00:00+00:00\tShipped\tb@example.com\tCup\tC\tB03\tShipped\t2\tUSD\t12.00\t1\t
""",
    "etsy": """Sale Date,Item Name,Buyer,Quantity,Price,Order Shipping,Item Total,Currency,Transaction ID,Listing ID,Date Paid,Order ID,Order Type,SKU
01/14/25 19:05,Tea,Ann (ann1),3,10.00,5,30,GBP,71,801,01/14/2025,1,online,T
01/15/25 10:00,Cup,Bob (bob2),1,12.00,5,12,GBP,72,802,01/15/2025,2,online,
""",
    "klaviyo": """Email,Timestamp,Metric,$value,SKU
a@example.com,2025-01-14 19:05:00,Ordered Product,30,T
a@example.com,2025-01-14 19:05:01,Placed Order,35,
b@example.com,2025-01-15 10:00:00,Placed Order,12,
b@example.com,2025-01-16 10:00:00,Started Checkout,99,
""",
    "hubspot": """Record ID,Deal Name,Deal Stage,Amount,Create Date,Close Date,Associated Contact
1,Tea,Closed Won,30,2025-01-02 10:00,2025-01-14 19:05,Ann (a@example.com)
2,Cups,Closed Won,12,2025-01-02 10:00,2025-01-15 10:00,Bob (b@example.com)
3,Mugs,Qualified To Buy,99,2025-01-02 10:00,2025-01-16 10:00,Bob (b@example.com)
""",
    "ga4": """event_date,event_timestamp,event_name,user_pseudo_id,ecommerce.transaction_id,ecommerce.purchase_revenue
20250114,1736881200000000,page_view,1.1,,
20250114,1736881500000000,purchase,1.1,T1,30
20250115,1736935200000000,purchase,2.2,T2,12
""",
    "invoices with credit notes": """Document No,Type,Customer No,Date,Time,Amount (cents)
I1,Invoice,a,20250114,19:05,3500
I2,Invoice,b,20250115,10:00,1200
C1,Credit Note,a,20250116,10:00,500
Q1,Quote,b,20250117,10:00,9900
""",
    "donations": """Donor Email,Gift Date,Gift Amount,Transaction Type,Status,Refunded Amount
a@example.com,2025-01-14 19:05,35,Bank transfer,Refunded,5
b@example.com,2025-01-15 10:00,12,Membership fee,Completed,0
b@example.com,2025-01-15 10:00,-1,Processing fee,Completed,0
""",
    "two statuses": """Order ID,Customer ID,Order Date,Total,Order Status,Payment Status
1,a,2025-01-14 19:05,30,On hold,Paid
2,b,2025-01-15 10:00,12,Completed,Paid
3,b,2025-01-16 10:00,99,Completed,Chargeback
4,b,2025-01-17 10:00,99,Cancelled,Paid
5,b,2025-01-18 10:00,99,Processing,Unpaid
""",
    "gross sales and discounts": """Customer ID,Item,Date,Gross Sales,Discounts
a,Tea,2025-01-14 19:05,33,-3
b,Cup,2025-01-15 10:00,12,0
""",
    "a discounted line": """Customer ID,SKU,Date,Quantity,Unit Price,Total
a,T,2025-01-14 19:05,3,11,30
b,C,2025-01-15 10:00,2,6,12
""",
    "a total above the lines": """Order ID,Customer ID,SKU,Date,Amount
1,a,,2025-01-14 19:05,35
1,a,T,2025-01-14 19:05,30
2,b,C,2025-01-15 10:00,10
2,b,,2025-01-15 10:00,2
""",
    "later steps of a placed order": """Email,Timestamp,Metric,$value
a@example.com,2025-01-14 19:05,Placed Order,30
a@example.com,2025-01-15 09:00,Fulfilled Order,30
b@example.com,2025-01-15 10:00,Placed Order,12
b@example.com,2025-01-16 10:00,Placed Order,99
b@example.com,2025-01-17 10:00,Cancelled Order,99
""",
    "closed orders": """increment_id,customer_id,created_at,status,grand_total
1,a,2025-01-14 19:05,complete,30
2,b,2025-01-15 10:00,complete,12
3,b,2025-01-16 10:00,closed,99
4,b,2025-01-17 10:00,payment_review,99
""",
    "a state and a flag": """id,customer_id,date,Contribution Amount,Fee Amount,state,is_refunded
1,a,2025-01-14 19:05,30,1,paid,0
2,b,2025-01-15 10:00,12,1,paid,0
3,b,2025-01-16 10:00,99,1,declined,0
4,b,2025-01-17 10:00,99,1,paid,1
""",
    "unlisted headers": """Customer,Date,Product,Qty Sold,Sale Price,List Price,State
a,2025-01-14 19:05,Tea,3,10,11,Ohio
b,2025-01-15 10:00,Cup,1,12,13,Texas
""",
    "credits": """Number,Type,Customer ID,Date,Amount
1,Invoice,a,2025-01-14 19:05,35
2,Invoice,b,2025-01-15 10:00,12
3,Credit,a,2025-01-16 10:00,5
""",
    "one order each": "id,customer_id,created_at,total\n1,a,2025-01-14 19:05,30\n2,b,2025-01-15 10:00,12\n",
    "nested prices": json.dumps([
        {"id": 1, "date": "2025-01-14T19:05:00", "user_id": "a", "items": [{"sku": "T", "quantity": 3, "price": {"amount": 10}}]},
        {"id": 2, "date": "2025-01-15T10:00:00", "user_id": "b", "items": [{"sku": "C", "quantity": 1, "price": {"amount": 12}}]},
    ]),
    "nested lines": json.dumps([
        {"id": 1, "date_created": "2025-01-14T20:05:00", "date_created_gmt": "2025-01-14T19:05:00", "customer": {"email": "a@example.com"}, "total_price": "30",
         "line_items": [{"sku": "T"}, {"sku": "M"}]},
        {"id": 2, "date_created": "2025-01-15T11:00:00", "date_created_gmt": "2025-01-15T10:00:00", "customer": {"email": "b@example.com"}, "total_price": "12",
         "line_items": [{"sku": "C"}]},
    ]),
}  # fmt: skip


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_needs_no_options_and_its_figures_tie(shop, layout):
    found = shop.load(events=LAYOUTS[layout])
    assert (sorted(shop.spend().values()), found.users) == ([12, 30], 2)
    assert found.first_event == datetime(2025, 1, 14, 19, 5, tzinfo=UTC)
    money = found.files[0].money
    assert (money.gross, money.taken_off, money.net) == (found.gross_value, found.taken_off, 42)


def test_a_payments_description_is_no_product_and_a_shops_is(new_shop):
    assert new_shop().load(events=LAYOUTS["stripe"]).items == 0
    assert new_shop().load(events="user_id,date,Description,Amount\na,2025-01-05,Mug,3\n").items == 1


@pytest.mark.parametrize(
    "users",
    [
        "Email Address,First Name,MEMBER_RATING,OPTIN_TIME,TIMEZONE,CC,LEID\na@example.com,A,2,2025-01-05 10:00:00,,US,1\n",
        "Email,Klaviyo ID,Email Marketing Consent,Profile Created On\na@example.com,01H,SUBSCRIBED,2025-01-05\n",
        "Record ID,First Name,Email,Create Date,Total Revenue\n1,A,a@example.com,2025-01-05 10:00,10\n",
        "Customer ID,Name,Created at,Total\n1,A,2025-01-05,10\n2,B,2025-01-06,20\n",
        "id,email,created_at\n1,a@example.com,2025-01-05\n",
    ],
)
def test_a_list_of_customers_is_no_list_of_orders(shop, users):
    with pytest.raises(InputError, match="Import it as users"):
        shop.load(events=users)
    assert shop.load(users=users).users


def test_donors_may_each_have_given_once(shop):
    found = shop.load(events="Name,Email,Date,Amount\nA,a@example.com,2025-01-05,10\nB,b@example.com,2025-01-06,20\n")
    assert (found.events, found.items, found.total_value, shop.table("events")["item"].count()) == (2, 0, 30, 0)


def test_a_payment_that_a_row_of_its_own_refunds_in_full_is_no_event(shop):
    rows = "1,a,2025-01-05,10,payment\n2,a,2025-01-06,20,payment\n3,a,2025-01-09,10,refund\n"
    shop.load(events="Payment ID,user_id,Date,Amount,Type\n" + rows)
    assert shop.table("events")["value"].to_list() == [20]


def test_each_row_is_read_in_its_own_zone(shop):
    zones = {"Europe/Berlin": "12:00", "EDT": "06:00", "+05:30": "15:30", "London": "11:00", "UTC-3": "07:00"}
    zones |= {"(GMT-05:00) Eastern Time (US & Canada)": "06:00", "Tokyo Standard Time": "19:00", "": "10:00"}
    rows = "".join(f"{n},A,2025-07-01,{time},{zone}\n" for n, (zone, time) in enumerate(zones.items()))
    found = shop.load(events="user_id,sku,Order Date,Order Time,Timezone\n" + rows)
    assert found.first_event == found.last_event == datetime(2025, 7, 1, 10, tzinfo=UTC)


def test_a_zone_in_doubt_is_asked_about_and_one_in_the_header_stands(new_shop):
    shop, events = new_shop(), "user_id,sku,date,tz\n1,A,2025-07-01 15:30,IST\n"
    with pytest.raises(InputError, match=r"'IST'.*--timezone"):
        shop.load(events=events)
    assert shop.load(events=events, timezone="Asia/Kolkata").first_event.hour == 10
    events = "user_id,sku,Date (UTC)\n1,A,2025-07-01 10:00\n"
    assert new_shop().load(events=events, timezone="Asia/Tokyo").first_event.hour == 10


def test_prices_on_views_and_carts_are_in_no_total(shop):
    rows = "".join(f"a,T,2025-01-05,{kind},10\n" for kind in ("view_item", "add_to_cart", "purchase"))
    found = shop.load(events="user_id,sku,date,event_name,price\n" + rows)
    assert (found.events, found.total_value, found.gross_value, found.files[0].money.net) == (3, 10, 10, 10)


def test_the_id_of_a_line_is_no_product(shop):
    rows = "1,a,2025-01-05,71,T,1,10\n2,b,2025-01-06,72,T,1,10\n"
    assert shop.load(events="increment_id,customer_id,created_at,item_id,sku,qty_ordered,row_total\n" + rows).items == 1
