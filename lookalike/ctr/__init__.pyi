from .erasure import erase_everywhere as erase_everywhere
from .explaining import explain as explain
from .options import ClickOptions as ClickOptions, ModelName as ModelName
from .pipeline import NoHistory as NoHistory, compare as compare, train_suitable as train_suitable
from .prediction import (
    MOST_CANDIDATES as MOST_CANDIDATES,
    for_people as for_people,
    rank_ads as rank_ads,
    score_file as score_file,
)
from .stored import ClickReport as ClickReport, reports as reports
