"""The linear members of the blend. Each learns, from one seed, a weight for every input."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp
from sklearn.linear_model import LogisticRegression

from lookalike.embedding import WIDTH, Encoded
from lookalike.features import MEASURES
from lookalike.scoring.background import ACTIVITY_SCALE, PROFILE_SCALE, VECTOR_SCALE, Background, mean_row
from lookalike.scoring.weights import effective_size

PRIOR_PEOPLE = 60  # the dense head trusts a seed of this size as much as its penalty
NEGATIVES = 8000

Weights = dict[str, np.ndarray]  # by the name of the input in `Encoded`


@dataclass(frozen=True)
class Lesson:
    """One seed, and what it is compared with."""

    seed: Encoded
    weights: np.ndarray
    background: Background
    others: np.ndarray  # the background's rows that are not in the seed, shuffled
    bought: list[int]  # the items that define the seed, if any

    def of(self, members: np.ndarray) -> "Lesson":
        return Lesson(self.seed.take(members), self.weights[members], self.background, self.others, self.bought)

    @cached_property
    def item_difference(self) -> np.ndarray:
        return mean_row(self.seed.items, self.weights) - self.background.item_mean

    def labelled(self, negatives: int) -> tuple[Encoded, np.ndarray, np.ndarray]:
        """The seed and some others, with labels and sample weights, for a classifier."""
        people = Encoded.concat([self.seed, self.background.people.take(self.others[:negatives])])
        labels = np.arange(len(people)) < len(self.seed)
        return people, labels, np.append(self.weights / self.weights.mean(), np.ones((~labels).sum()))


def centroid(lesson: Lesson) -> Weights:
    """How far a person's vector lies from the base's mean, in the direction of the seed's."""
    base = lesson.background.dense_moments[0][:WIDTH] / VECTOR_SCALE
    return {"vectors": mean_row(lesson.seed.vectors, lesson.weights) - base}


def vector(lesson: Lesson) -> Weights:
    """A linear discriminant on the vector, activity and profile. A small seed gets a strong penalty."""
    background = lesson.background
    mean, variances, directions = background.dense_moments
    difference = mean_row(background.dense(lesson.seed), lesson.weights) - mean
    penalty = 0.02 + PRIOR_PEOPLE / effective_size(lesson.weights)
    head = directions @ (difference @ directions / (variances + penalty))
    vectors, activity, common = np.split(head, [WIDTH, WIDTH + len(MEASURES)])
    profile = np.zeros(lesson.seed.profile.shape[1])
    profile[background.common_tokens] = common * PROFILE_SCALE
    return {"vectors": vectors * VECTOR_SCALE, "activity": activity * ACTIVITY_SCALE, "profile": profile}


def item_ridge(lesson: Lesson, rank: int) -> Weights:
    encoder, weights = lesson.background.encoder, lesson.item_difference.copy()
    weights[encoder.layout.items] = encoder.item_factors.whiten(weights[encoder.layout.items], rank)
    return {"items": weights}


def items(lesson: Lesson) -> Weights:
    """A ridge regression on items, with a strong penalty: broad tastes count."""
    return item_ridge(lesson, 4)


def niche(lesson: Lesson) -> Weights:
    """The same with a weak penalty: what counts is items that broad tastes do not explain."""
    return item_ridge(lesson, 48)


def content(lesson: Lesson) -> Weights:
    """A ridge regression on the items' categories, title words and other columns."""
    encoder = lesson.background.encoder
    return {"items": encoder.tags @ encoder.tag_factors.whiten(lesson.item_difference @ encoder.tags, 16)}


def kin(lesson: Lesson) -> Weights:
    """For a seed of some items' buyers: having items that are described like those."""
    tags: sp.csr_array = lesson.background.encoder.tags
    return {"items": (tags @ tags[lesson.bought].mean(0)) ** 2} if lesson.bought else {}


def profile(lesson: Lesson) -> Weights:
    """A logistic regression on every profile value."""
    people, labels, weights = lesson.labelled(NEGATIVES)
    if not people.profile.nnz:
        return {}
    model = LogisticRegression(C=0.2, solver="liblinear", intercept_scaling=10, random_state=0)
    return {"profile": model.fit(people.profile, labels, weights).coef_[0]}


LINEAR: dict[str, Callable[[Lesson], Weights]] = {
    learner.__name__: learner for learner in (centroid, vector, items, niche, content, kin, profile)
}
