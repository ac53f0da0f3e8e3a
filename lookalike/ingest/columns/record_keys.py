"""The keys under which nested files keep their records and line items."""

import re


def _names(text: str) -> list[str]:
    """Best first, and as `plain_header` gives them."""
    return text.split()


LINES = _names(
    "lineitems orderitems orderlines lines items products purchasedproducts cartitems cart contents orderproducts"
    " orderdetails positions positionen articles artikel lignes"
)
NOT_LINES = re.compile(r"(?i)refund|return|ship|fulfil|variant|variation|tax|fee|discount|stock|inventor")
RECORDS = _names(
    "orders order events purchases transactions payments charges invoices donations receipts sales customers users"
    " contacts members profiles people subscribers impressions results records rows edges nodes node data result"
    " response payload products items value"
)
ABOUT_THE_FILE = _names(
    "total count totalcount page pages limit offset next nextpage cursor hasmore object url links meta status success"
    " date timestamp createdat exportedat generatedat currency searchcriteria"
)
ENVELOPES = _names("data edges node nodes")
"""Some systems wrap line items once more, as in lines.data."""
TYPE_MARKS = _names("$oid $date $numberInt $numberLong $numberDouble $numberDecimal")
"""MongoDB writes a typed value as an object with one of these keys."""
