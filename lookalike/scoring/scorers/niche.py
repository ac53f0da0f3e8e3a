"""A ridge regression on items, with a weak penalty: what counts is items that broad tastes do not explain."""

from lookalike.scoring.scorers.items import Items


class Niche(Items):
    rank = 48
