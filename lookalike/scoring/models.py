"""Former names, until their callers have moved."""

from lookalike.scoring import model_version, options

current, published, is_trained = model_version.current_model, model_version.published_model, model_version.is_trained
TRAINED_FILES, MOST_PEOPLE = model_version.TRAINED_FILES, 10_000
Scorer = options.ScorerName
