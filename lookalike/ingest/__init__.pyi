from . import generated as generated, inbox as inbox
from .consent import mixed_answers as mixed_answers
from .conversions import read_conversions as read_conversions
from .headers import HEADERS as HEADERS, ITEM_ID as ITEM_ID, ORDER_ID as ORDER_ID, plain as plain
from .importing import (
    import_tables as import_tables,
    rebuild_tables as rebuild_tables,
    totals as totals,
    undo_import as undo_import,
)
from .inbox import Amount as Amount, Event as Event, Person as Person, Text as Text, as_table as as_table
from .layouts import Reading as Reading
from .limits import LIST_BYTES as LIST_BYTES
from .log import Import as Import, Log as Log, LogDraft as LogDraft, imports as imports, list_imports as list_imports
from .mapping import CONSENT as CONSENT, REQUIRED as REQUIRED
from .matching import NOT_IN_BASE as NOT_IN_BASE, Matches as Matches, match_people as match_people
from .opening import preview as preview, preview_table as preview_table
from .options import ImportOptions as ImportOptions, MatchOptions as MatchOptions, MeasureOptions as MeasureOptions
from .reports import (
    FileReport as FileReport,
    ImportReport as ImportReport,
    MatchReport as MatchReport,
    Preview as Preview,
    Totals as Totals,
)
from .tables.event_kinds import event_weight as event_weight
from .tables.impressions import read_unlabelled as read_unlabelled
