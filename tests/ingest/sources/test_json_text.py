import json

from lookalike.ingest.sources.json_text import JsonText
from tests.ingest.sources.contract import FileContract


def records(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


class TestJsonText(FileContract):
    source = JsonText

    def content(self, rows):
        return json.dumps(records(rows)).encode()
