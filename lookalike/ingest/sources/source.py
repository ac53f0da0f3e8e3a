"""The interface of a source. To add one, write its file and name it in `SOURCES` in `choosing.py`.

Its tests inherit `SourceContract`, in tests/ingest/sources/contract.py.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from lookalike.ingest.sources.sheet import Sheet
from lookalike.ingest.sources.table_bounds import IsHeader

Given = TypeVar("Given")


@dataclass(frozen=True)
class ReadContext:
    name: str  # what messages call the input
    scratch: Path  # an empty folder, which lasts as long as the sheet must
    is_header: IsHeader  # knows our headers, for finding the table among titles
    most_bytes: int | None
    most_rows: int | None


class Source(ABC, Generic[Given]):
    @abstractmethod
    def accepts(self, given: object) -> bool:
        """Whether this is a thing of its kind, which need not be a file. A file is told by content, not by name."""

    @abstractmethod
    def read(self, given: Given, context: ReadContext) -> Sheet:
        """Make the sheet with one of `building`'s functions. Damage is an InputError of one line."""
