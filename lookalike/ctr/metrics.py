"""How good click scores are, and the calibration that turns logits into probabilities."""

import numpy as np
import polars as pl
from pydantic import BaseModel
from scipy.optimize import brentq
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score

from lookalike.common import Result

BINS = 10


class Bin(BaseModel):
    predicted: float
    actual: float
    rows: int


class Metrics(Result):
    auc: float
    user_auc: float | None
    """Each person's AUC, weighted by their impressions. None where nobody has both a click and a miss."""
    log_loss: float
    calibration: float | None
    """Predicted over actual clicks."""
    bins: list[Bin]

    @classmethod
    def of(cls, logits: np.ndarray, clicked: np.ndarray, persons: pl.Series) -> "Metrics":
        """The rows are in order of time. No row's probability comes from a calibration that saw it."""
        earlier, later = np.array_split(np.arange(len(clicked)), 2)
        chances = np.empty(len(clicked))
        for seen, unseen in ((earlier, later), (later, earlier)):
            chances[unseen] = calibrated(logits[unseen], calibration_for(logits[seen], clicked[seen]))
        deciles = np.array_split(np.argsort(chances, kind="stable"), min(BINS, len(chances)))
        return cls(
            auc=roc_auc_score(clicked, logits),
            user_auc=user_auc(logits, clicked, persons),
            log_loss=log_loss(clicked, chances),
            calibration=chances[later].sum() / clicked[later].sum() if clicked[later].any() else None,
            bins=[Bin(predicted=chances[rows].mean(), actual=clicked[rows].mean(), rows=len(rows)) for rows in deciles],
        )


def calibration_for(logits: np.ndarray, clicked: np.ndarray) -> np.ndarray:
    """Platt's scale and shift. Where the logits tell nothing, the scale is small but keeps their order."""
    if clicked.all() or not clicked.any():
        return np.array([1.0, 0.0])
    centre = logits.mean()
    fitted = LogisticRegression().fit((logits - centre)[:, None].astype(float), clicked)
    scale = max(fitted.coef_.item(), 0.01)
    return np.array([scale, fitted.intercept_.item() - scale * centre])


def recentred(calibration: np.ndarray, logits: np.ndarray, rate: float) -> np.ndarray:
    """The same scale, with the shift at which these logits predict `rate`."""
    shift = brentq(lambda shift: expit(logits.astype(float) * calibration[0] + shift).mean() - rate, -1e3, 1e3)
    return np.array([calibration[0], shift])


def calibrated(logits: np.ndarray, calibration: np.ndarray) -> np.ndarray:
    return expit(np.clip(logits * calibration[0] + calibration[1], -15, 15))


def user_auc(scores: np.ndarray, clicked: np.ndarray, persons: pl.Series) -> float | None:
    rows = pl.DataFrame({"person": persons, "score": scores, "clicked": clicked}).drop_nulls()
    ranks = pl.col("score").rank().filter("clicked").sum()
    each = rows.group_by("person").agg(
        rows=pl.len().cast(pl.Float64), hits=pl.col("clicked").sum().cast(pl.Float64), ranks=ranks
    )
    count, hits, rank_sums = each.filter(pl.col("hits").is_between(1, pl.col("rows") - 1)).drop("person").to_numpy().T
    aucs = (rank_sums - hits * (hits + 1) / 2) / (hits * (count - hits))
    return float(np.average(aucs, weights=count)) if len(aucs) else None


def relative_improvement(auc: float, base_auc: float) -> float | None:
    return (auc - 0.5) / (base_auc - 0.5) - 1 if base_auc > 0.5 else None
