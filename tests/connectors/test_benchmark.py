from benchmarks import sync


def test_the_sync_benchmark_compares_the_same_rows(tmp_path, postgres_url, monkeypatch):
    monkeypatch.setattr(sync, "in_new_process", lambda folder, file=None: sync.timed(folder, file))
    imported, synced, changed = sync.measure(2000, tmp_path, postgres_url).values()
    assert (synced.events, synced.value) == (2000, imported.value)
    assert (changed.events, round(changed.value - synced.value, 2)) == (2000, 2)
