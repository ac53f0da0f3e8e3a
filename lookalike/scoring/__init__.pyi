from . import models as models, ranking as ranking
from .lessons import Course as Course, course_for as course_for
from .models import (
    TRAIN_REPORT_FILE as TRAIN_REPORT_FILE,
    TRAINED_FILES as TRAINED_FILES,
    Model as Model,
    current_model as current_model,
    is_trained as is_trained,
    published_model as published_model,
)
from .names import ScorerName as ScorerName
from .online import Scores as Scores, Snapshot as Snapshot
from .options import Scorer as Scorer
from .revision import drop_reports as drop_reports
from .seed_model import SeedModel as SeedModel
from .seed_models import Prepared as Prepared, PreparedSeed as PreparedSeed, latest as latest, prepare as prepare
from .similar import MOST_PEOPLE as MOST_PEOPLE, MOST_SIMILAR as MOST_SIMILAR, similar as similar
from .training import TrainReport as TrainReport, last_training as last_training, train as train
