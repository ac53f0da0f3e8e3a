import gzip
from importlib import import_module

import pytest

from lookalike import InputError
from lookalike.ingest.sources.choosing import SOURCES
from tests.ingest.sources.contract import refused


@pytest.mark.parametrize("source", [type(source) for source in SOURCES])
def test_every_source_inherits_the_contract(source):
    tests = import_module(f"tests.ingest.sources.test_{source.__module__.split('.')[-1]}")
    assert getattr(tests, f"Test{source.__name__}").source is source


def test_gzip_is_refused_when_cut_short_and_limited_by_its_unpacked_size(tmp_path):
    packed = gzip.compress(b"1\n" * 10**6)
    refused(tmp_path, packed[:-9], "gzip")
    refused(tmp_path, packed, "limit", most_bytes=10**5)


def test_a_damaged_or_locked_old_excel_file_is_refused(tmp_path):
    refused(tmp_path, b"\xd0\xcf\x11\xe0" + bytes(99), "has a password")


def test_a_missing_file_an_empty_folder_and_a_missing_column(shop):
    with pytest.raises(InputError, match="does not exist"):
        shop.load(users=shop.folder / "none.csv")
    (shop.folder / "empty").mkdir()
    with pytest.raises(InputError, match="holds no table"):
        shop.load(users=shop.folder / "empty")
    with pytest.raises(InputError, match=r"--column events\.timestamp=HEADER"):
        shop.load(events="user_id,item_id\n1,2\n")
