from . import audiences as audiences, cohorts as cohorts, experiments as experiments
from .audiences import Audience as Audience
from .eligibility import count_eligible as count_eligible
from .expand import expand as expand, expand_bands as expand_bands, refresh as refresh
from .holdout import Experiment as Experiment, detectable_lift as detectable_lift, power_sentence as power_sentence
from .options import (
    Contact as Contact,
    ExpandOptions as ExpandOptions,
    ExperimentOptions as ExperimentOptions,
    audience_name as audience_name,
)
from .places import places_of as places_of
from .standing import Standing as Standing
