from . import keywords as keywords
from .checking import CheckReport as CheckReport, check as check
from .jobs import Jobs as Jobs, schedule_name as schedule_name
from .updating import UpdateReport as UpdateReport, update as update
