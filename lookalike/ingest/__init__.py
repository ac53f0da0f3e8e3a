"""Users' files to tables: reading, identities, and the matching of lists."""

from lookalike.ingest.importing import import_tables, totals
from lookalike.ingest.matching import Matches, match_people
from lookalike.ingest.opening import preview
from lookalike.ingest.options import ImportOptions, MatchOptions
from lookalike.ingest.reports import FileReport, ImportReport, MatchReport, Preview, Totals
from lookalike.ingest.tables.impressions import read_unlabelled

__all__ = [
    "FileReport",
    "ImportOptions",
    "ImportReport",
    "MatchOptions",
    "MatchReport",
    "Matches",
    "Preview",
    "Totals",
    "import_tables",
    "match_people",
    "preview",
    "read_unlabelled",
    "totals",
]
