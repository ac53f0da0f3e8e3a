import json
from pathlib import Path

import pytest

from lookalike.operations import keywords
from lookalike.schemas.__main__ import update, update_keywords
from lookalike.schemas.documents import documents


def test_every_table_and_set_of_options_has_a_schema():
    found = documents()
    assert {f"tables/{name}.json" for name in ("events", "users", "items", "impressions")} <= found.keys()
    assert {f"options/{name}.json" for name in ("import", "match", "train", "expand", "demo")} <= found.keys()
    assert {"anyOf": [{"required": ["timestamp"]}]} in found["tables/events.json"]["allOf"]
    assert found["options/train.json"]["additionalProperties"] is False


def test_the_check_names_edited_missing_and_leftover_files_and_an_update_mends_them(tmp_path):
    update(tmp_path, check=False)
    (tmp_path / "tables/users.json").write_text("{}")
    (tmp_path / "options/train.json").rename(tmp_path / "options/old.json")

    with pytest.raises(SystemExit, match=r"options/old\.json, options/train\.json, tables/users\.json"):
        update(tmp_path, check=True)

    update(tmp_path, check=False)
    written = {str(file.relative_to(tmp_path)): json.loads(file.read_text()) for file in tmp_path.rglob("*.json")}
    assert written == documents()


def test_the_check_finds_keywords_that_differ_from_the_models_and_an_update_mends_them(tmp_path):
    committed, file = Path(keywords.__file__).read_text(), tmp_path / "keywords.py"
    file.write_text(committed.replace("holdout", "holdot"))

    with pytest.raises(SystemExit, match="Run make schemas"):
        update_keywords(file, check=True)

    update_keywords(file, check=False)
    assert file.read_text() == committed
