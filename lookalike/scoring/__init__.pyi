from . import models as models, ranking as ranking
from .lessons import Course as Course, course_for as course_for
from .models import Model as Model
from .online import Scores as Scores, Snapshot as Snapshot
from .options import Scorer as Scorer
from .revision import drop_reports as drop_reports
from .seed_model import SeedModel as SeedModel
from .seed_models import Prepared as Prepared, latest as latest, prepare as prepare
from .similar import MOST_PEOPLE as MOST_PEOPLE, similar as similar
from .training import TrainReport as TrainReport, last_training as last_training, train as train
