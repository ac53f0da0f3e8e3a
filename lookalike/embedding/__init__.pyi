from . import encoder as encoder
from .encoder import (
    DESCRIPTION_FILE as DESCRIPTION_FILE,
    WIDTH as WIDTH,
    Description as Description,
    Encoded as Encoded,
    Encoder as Encoder,
)
from .options import Merge as Merge, Negatives as Negatives, TrainOptions as TrainOptions
from .training import (
    Sample as Sample,
    read_sample as read_sample,
    sample_of as sample_of,
    train_encoder as train_encoder,
)
