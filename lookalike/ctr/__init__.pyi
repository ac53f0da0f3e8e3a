from . import din as din, layers as layers, stored as stored, training as training
from .batches import Examples as Examples
from .explaining import explain as explain
from .features import Features as Features
from .options import ClickOptions as ClickOptions, ModelName as ModelName
from .revision import erase_everywhere as erase_everywhere
from .scoring import (
    MOST_CANDIDATES as MOST_CANDIDATES,
    for_people as for_people,
    rank_ads as rank_ads,
    score_file as score_file,
)
from .stored import ClickReport as ClickReport, reports as reports
from .trainer import BATCH as BATCH, Trainer as Trainer, logits_of as logits_of
from .training import NoHistory as NoHistory, compare as compare, train_suitable as train_suitable
from .vocabulary import Fielded as Fielded
