"""The headers that shops, CRMs and analytics tools use for our columns, best first."""

import re
import unicodedata


def plain_header(header: str) -> str:
    """Lower-case letters and digits only, without accents or a remark in brackets."""
    letters = unicodedata.normalize("NFKD", re.sub(r"(?<=\S)\s*[(\[].*[)\]]$", "", header).casefold())
    return unicodedata.normalize("NFC", "".join(letter for letter in letters if letter.isalnum()))


def _names(text: str) -> list[str]:
    return [plain_header(name) for name in text.split()]


def _ids(nouns: str) -> str:
    endings = ("id", "no", "number", "nr", "num", "code", "key", "ref")
    return " ".join([noun + ending for noun in nouns.split() for ending in endings])


USER_ID = _names(
    _ids("user customer cust client member contact lead person profile subscriber buyer shopper")
    + " "
    + _ids("account household external")
    + " uid customer_user_id customer_user"
    " id_customer kundennummer kundennr kunden_id id_client numéro_client code_client n°_client"
    " id_cliente cliente_id código_cliente codice_cliente klantnummer 고객번호 고객id 회원번호 顧客id 顧客番号 会員id"
    " klaviyo_id distinct_id user_pseudo_id visitor_id anonymous_id"
    " user customer client member buyer kunde cliente klant"
)
# Several people may share one of these.
LOOSE_ID = _names(_ids("account household") + " user customer client member buyer kunde cliente klant")
EMAIL = _names(
    "email email_address customer_email user_email contact_email billing_email email_billing billing_email_address"
    " buyer_email primary_email work_email emails mail e-mail-adresse mailadresse e-mailadres adresse_e-mail"
    " adresse_mail courriel correo correo_electrónico indirizzo_email e-post 이메일 メールアドレス メール"
    " email_sha256 sha256_email hashed_email email_hash email_hashed"
)
PHONE = _names(
    "phone phone_number mobile mobile_number mobile_phone cell cell_phone telephone telephone_number tel phone_no"
    " customer_phone contact_phone billing_phone default_address_phone shipping_phone phones msisdn telefon"
    " telefonnummer handy handynummer mobil numéro_de_téléphone portable teléfono móvil celular cellulare telefone"
    " telefoon telefoonnummer 전화번호 휴대폰 電話番号 phone_sha256 hashed_phone phone_hash"
    " contact_number contact_no"
)
COUNTRY = _names(
    "country country_code billing_country billing_country_code default_address_country_code default_address_country"
    " shipping_country country_region geo_country country_name cc land pays país paese 국가 国"
)
MOBILE_AD_ID = _names("mobile_ad_id madid maid idfa gaid aaid advertising_id mobile_advertiser_id")
ITEM_ID = _names(
    "item_id product_id items.item_id sku lineitem_sku product_sku item_sku variant_sku stock_code "
    + _ids("item product article variant content video movie ad")
    + " asin ean upc gtin isbn artikelnummer artikelnr artikel_id produkt_id produktnummer référence réf_produit"
    " code_produit id_produit id_producto código_producto codice_articolo 상품코드 상품번호 商品id 商品コード"
    " item product article artikel produkt produit producto prodotto produto"
)
TITLE = _names(
    "title item_name items.item_name product_name lineitem_name product_title item_title product_description"
    " item_description artikelname artikelbezeichnung produktname bezeichnung titel titre désignation libellé"
    " nom_du_produit nombre_del_producto título 상품명 商品名"
)
CATEGORY = _names(
    "category item_category items.item_category product_category categories category_name product_type"
    " category_code kategorie warengruppe catégorie categoría 카테고리 カテゴリ"
)
TIMESTAMP = _names(
    "timestamp event_timestamp event_time datetime event_datetime order_date invoice_date purchase_date"
    " transaction_date created_at occurred_at ordered_at purchased_at order_time order_datetime order_created_at"
    " order_timestamp transaction_time purchase_time date_created created_date event_date sale_date date time ts"
    " created processed_at paid_at paid_date date_time zeitstempel bestelldatum rechnungsdatum kaufdatum datum"
    " date_de_commande date_commande date_d'achat fecha fecha_de_pedido fecha_pedido fecha_de_compra data_ordine"
    " data_do_pedido data besteldatum 주문일시 주문일 注文日時 注文日 日時 日付"
    " bought_on bought_at purchased_on ordered_on placed_at placed_on order_placed date_of_purchase date_ordered"
    " date_purchased sold_at sold_on paid_on payment_date created_on refund_date refunded_at return_date returned_at"
)
CLOCK = _names("time order_time time_of_day transaction_time purchase_time uhrzeit zeit heure hora ora tijd")
LINE_VALUE = _names(
    "value line_total lineitem_total item_total line_amount line_value item_revenue items.item_revenue"
    " product_revenue event_value sales_value net_sales revenue sales umsatz"
)
# These may be the whole order's, so a price on the line is trusted more.
ANY_VALUE = _names(
    "amount total total_price total_amount total_sales order_total order_total_amount order_value order_amount"
    " purchase_amount purchase_revenue transaction_amount sales_amount event_value_in_usd spend subtotal grand_total"
    " betrag gesamtbetrag summe gesamt wert montant valeur importe monto valor importo totale bedrag 금액 金額"
)
ORDER_TOTAL = [name for name in ANY_VALUE if name.startswith(("order", "grand"))]
ORDER_ID = _names(
    _ids("order invoice transaction receipt basket")
    + " ecommerce.transaction_id order invoice order_name bestellnummer bestellnr rechnungsnummer commande"
    " numéro_de_commande pedido número_de_pedido 주문번호 注文番号"
)
PERSON = {"user_id": USER_ID, "email": EMAIL, "phone": PHONE, "country": COUNTRY}
EVENT_ID = _names("event_id event_uuid impression_id")

HEADERS: dict[str, dict[str, list[str]]] = {
    "events": PERSON
    | {
        "item_id": ITEM_ID,
        "timestamp": TIMESTAMP,
        "time_of_day": CLOCK,
        "unit_price": _names(
            "unit_price lineitem_price item_price items.price product_price item_cost price price_each price_per_unit"
            " einzelpreis stückpreis preis prix_unitaire prix precio_unitario precio prezzo preço prijs 단가 単価"
        ),
        "value": LINE_VALUE + ANY_VALUE,
        "quantity": _names(
            "quantity qty lineitem_quantity item_quantity items.quantity product_quantity quantity_ordered net_quantity"
            " units menge anzahl quantité qté cantidad quantità quantidade aantal 수량 数量"
        ),
        "event_type": _names("event_type event_name event action behavior behaviour metric transaction_type"),
        "order_id": ORDER_ID,
        "event_id": EVENT_ID,
        "status": _names("financial_status order_status payment_status status bestellstatus statut estado"),
        "refunded": _names(
            "refunded_amount amount_refunded refund_amount total_refunded refunded_total refund_total"
            " order_refund_amount refunds refunded refund"
        ),
        "updated_at": _names("updated_at order_updated_at last_updated_date last_updated date_modified modified_at"),
        "cancelled": _names("cancelled_at canceled_at cancelled canceled is_cancelled is_canceled returned refunded"),
        "title": [*TITLE, "description", "beschreibung", "item", "product"],
        "category": CATEGORY,
    },
    "users": PERSON | {"user_id": [*USER_ID, "id"], "mobile_ad_id": MOBILE_AD_ID},
    "items": {
        "item_id": [*ITEM_ID, "id", "handle"],
        "title": [*TITLE, "name", "description", "nom", "nombre"],
        "category": CATEGORY,
    },
    "impressions": {
        "user_id": USER_ID,
        "email": EMAIL,
        "item_id": ITEM_ID,
        "timestamp": TIMESTAMP,
        "clicked": _names("clicked click is_click is_clicked label clicks clk geklickt"),
        "event_id": EVENT_ID,
    },
}
KNOWN = {name for table in HEADERS.values() for names in table.values() for name in names}


def is_about_orders(header: str) -> bool:
    return plain_header(header) in (*ORDER_ID, *ITEM_ID)
