def test_a_preview_shows_the_mapping_and_what_is_missing(shop):
    file = shop.file("Kundennummer;Artikel;Wann\n01;A;2025-01-02\n")
    seen = shop.workspace.preview(file, "events")
    assert (seen.headers, seen.rows) == (["Kundennummer", "Artikel", "Wann"], [["01", "A", "2025-01-02"]])
    assert seen.mapping == {"user_id": "Kundennummer", "item_id": "Artikel"}
    assert "timestamp" in seen.problem
    assert shop.workspace.preview(file, "events", columns={"events": {"timestamp": "wann"}}).problem is None
