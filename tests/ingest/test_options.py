import pytest

from lookalike import InputError
from lookalike.ingest import ImportOptions


@pytest.mark.parametrize("option", [{"country": "Atlantis"}, {"timezone": "Mars/Base"}, {"columns": {"orders": {}}}])
def test_bad_options_are_input_errors(option):
    with pytest.raises(InputError, match=next(iter(option))):
        ImportOptions.of(**option)
