from . import (
    arrays as arrays,
    database as database,
    manifest as manifest,
    sql as sql,
    tables as tables,
    uploads as uploads,
)
from .arrays import Arrays as Arrays
from .catalog import (
    AudienceRow as AudienceRow,
    ClickModelRow as ClickModelRow,
    DeliveryRow as DeliveryRow,
    ExperimentRow as ExperimentRow,
    ExportRow as ExportRow,
    Row as Row,
    SeedModelRow as SeedModelRow,
    SeedRow as SeedRow,
    State as State,
    new_key as new_key,
    now as now,
    state_of as state_of,
    versions_in_use as versions_in_use,
)
from .damage import REPAIR as REPAIR, Problem as Problem
from .dataset import LEARNABLE as LEARNABLE, Dataset as Dataset
from .job_records import PLACES as PLACES, Job as Job, Kind as Kind, Request as Request, Schedule as Schedule
from .job_references import with_keys as with_keys, with_todays_names as with_todays_names
from .locks import is_held as is_held, locked as locked
from .moving import moved as moved
from .queue import (
    APPLICATION as APPLICATION,
    APPLICATION_VERSION as APPLICATION_VERSION,
    WORKFLOW as WORKFLOW,
    Queue as Queue,
)
from .references import (
    LISTS_LOCK as LISTS_LOCK,
    keys_named as keys_named,
    names_by_key as names_by_key,
    refuse_if_used as refuse_if_used,
)
from .schedules import NAMED_CRONS as NAMED_CRONS, ScheduledQueue as ScheduledQueue
from .sql import sha256 as sha256
from .store import Store as Store, steady as steady
from .tables import EDITS_FILE as EDITS_FILE, MEMBERS_FILE as MEMBERS_FILE, SAMPLE_FILE as SAMPLE_FILE, TIME as TIME
from .versions import Version as Version
