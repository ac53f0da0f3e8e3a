"""Results in a notebook."""

import pytest

from lookalike import Workspace

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def customers(tmp_path):
    rows = [f"u{number},person{number}@example.com,+1202555{100 + number:04},{MARKUP}" for number in range(30)]
    file = tmp_path / "customers.csv"
    file.write_text("\n".join([f"user_id,email,phone,{MARKUP}", *rows]))
    return file


def test_results_are_escaped_and_hold_no_contact_details(tmp_path, customers):
    shop = Workspace(tmp_path / "shop")
    assert "shop" in shop._repr_html_()
    preview, imported = shop.preview(customers, "users"), shop.import_data(users=customers)
    seed = shop.add_seed(MARKUP, customers)

    pages = [result._repr_html_() for result in (imported, seed, shop, preview, shop.overview(), seed.match)]

    assert all("&lt;img" in page and ">30<" in page for page in pages[:3])
    for page in pages:
        assert not any(text in page for text in ("<img", "@example.com", "202555"))


def test_an_audience_and_its_report_are_tables(trained):
    audience = trained.audience("first-150")
    assert ">150<" in audience._repr_html_()
    assert all(words in audience.report()._repr_html_() for words in ("times as many people", ">recall</th>"))
    assert ">1,800<" in trained.training()._repr_html_()
