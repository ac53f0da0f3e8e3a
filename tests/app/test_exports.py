"""Shop systems' exports on the pages: several files, currencies, money, and orders without items."""

import io
import json
import zipfile

from lookalike import Workspace
from tests import planted
from tests.app.conftest import work_off

HEADER = "order id,customer id,date,total,amount refunded,currency\n"


def uploads(**files):
    return [(name.replace("_", "."), content, "application/octet-stream") for name, content in files.items()]


def test_files_of_several_kinds_make_one_import_and_each_is_checked(page, tmp_path):
    shop, order = Workspace(tmp_path / "shop"), {"customer id": "cy", "date": "2025-05-20", "total": 5}
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as parts:
        parts.writestr("april.csv", "customer id,date,total\nbob,2025-04-20,20\n")
    good = uploads(april_zip=packed.getvalue(), may_json=json.dumps([order]).encode())
    data = page(shop, "data").set("file_uploader", "Orders", good + uploads(bad_csv=b"colour,date\nred,2025-05-21\n"))
    assert "bad.csv" in data.notes("error")
    assert data.find("button", "Import").disabled
    data.set("file_uploader", "Orders", good).set("checkbox", "Train afterwards", False).click("Import")
    work_off(shop, "import")
    assert data.run().metrics["Net"] == "25.00"
    assert [len(each.files) for each in shop.imports()] == [2]


def test_rates_are_asked_for_across_files_and_remembered(page, tmp_path):
    shop = Workspace(tmp_path / "shop")
    files = uploads(
        us_csv=f"{HEADER}1,ann,2025-03-14,100,30,USD\n".encode(),
        jp_csv=f"{HEADER}2,bob,2025-03-15,3000,0,JPY\n".encode(),
    )
    data = page(shop, "data").set("file_uploader", "Orders", files).set("checkbox", "Train afterwards", False)
    assert data.find("selectbox", "Currency", 1).value == "currency"
    assert data.find("button", "Import").disabled
    assert "under Exchange rates" in data.notes("error")
    data.set("number_input", "One JPY is worth, in USD", 0.0067).click("Import")
    work_off(shop, "import")
    shown = [data.run().metrics[label] for label in ("Gross", "Taken off", "Net")]
    assert shown == ["120.10 USD", "30.00 USD", "90.10 USD"]
    assert "Gross 100.00, taken off 30.00" in data.notes()
    data.upload("Orders", f"{HEADER}3,cy,2025-03-16,1000,0,JPY\n")
    assert data.find("number_input", "One JPY").value == 0.0067
    assert not data.find("button", "Import").disabled


def test_a_currency_from_a_file_is_no_markdown_in_a_label(page, tmp_path):
    rows = "1,ann,2025-03-14,1,0,USD\n2,bob,2025-03-14,1,0,**x** ![a](b)\n"
    data = page(Workspace(tmp_path / "shop"), "data").upload("Orders", HEADER + rows)
    label = data.set("selectbox", "Keep totals in", "USD").find("number_input", "One").label
    assert label.split() == ["One", "X", "A", "B", "is", "worth,", "in", "USD"]
    assert "--rate" not in data.notes("error")


def test_every_page_works_on_orders_without_items(page, tmp_path):
    shop = Workspace(tmp_path / "shop")
    shop.import_data(**planted.written(tmp_path, events=planted.events(people=200).drop("item_id")))
    shop.train()
    seeds = page(shop, "seeds").set("number_input", "Only the top", 25).set("text_input", "Name", "best", 2)
    assert not [control for control in seeds.app.multiselect if "ought" in control.label]
    assert "best has 50 people" in seeds.click("Find these").notes("good")
    shop.assess_seed("best")
    page(shop, "expand").set("select_slider", "Size", "20%").click("Build the audience")
    work_off(shop, "expand")
    pages = {name: page(shop, name) for name in ("start", "data", "expand", "audience", "clicks", "jobs")}
    assert [name for name, shown in pages.items() if shown.notes("error")] == []
    assert pages["audience"].metrics["People"] == "30"
    assert "Items" not in pages["data"].metrics
