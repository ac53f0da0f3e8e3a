from .adding import SourcePreview as SourcePreview, add_source as add_source, preview_source as preview_source
from .options import SourceOptions as SourceOptions
from .sources import (
    Source as Source,
    delete_source as delete_source,
    get_source as get_source,
    list_sources as list_sources,
    sync_schedule as sync_schedule,
)
from .syncing import SyncReport as SyncReport, sync as sync
from .writing import check_writable as check_writable, write_audience as write_audience
