"""The generated items, and how people pick among them."""

import numpy as np
import polars as pl

from lookalike.demo.tastes import TASTES

BRANDS = ("Alderwick", "Brindle", "Copperfen", "Dunmarrow", "Elmsby", "Fernhollow", "Greywick", "Harrowby", "Ivelin")
STYLES = ("Classic", "Everyday", "Compact", "Deluxe", "Studio", "Heritage", "Essential", "Signature")
MONTHS = 12


class Catalogue:
    """Item N is of taste N // items_per_taste."""

    def __init__(self, people: int, random: np.random.Generator) -> None:
        self.items_per_taste = int(np.clip(np.sqrt(people), 30, 2500))
        products = [
            taste.products[place % len(taste.products)] for taste in TASTES for place in range(self.items_per_taste)
        ]
        count = len(products)
        brands, styles = random.integers(len(BRANDS), size=count), random.integers(len(STYLES), size=count)
        brand_markup = np.linspace(0.75, 1.4, len(BRANDS))[brands]
        prices = np.array([product.price for product in products]) * brand_markup * random.lognormal(0, 0.15, count)

        self.tastes = np.arange(count) // self.items_per_taste
        self.appeal = random.normal(0, 1, count)
        self.table = pl.DataFrame(
            {
                "item_id": [f"SKU-{10_000 + item}" for item in range(count)],
                "title": [
                    f"{BRANDS[b]} {STYLES[s]} {p.name}" for b, s, p in zip(brands, styles, products, strict=True)
                ],
                "category": [product.category for product in products],
                "brand": [BRANDS[brand] for brand in brands],
                "price": (np.ceil(prices) - 0.01).round(2),
            }
        )

        best_months = np.array([product.best_month or np.nan for product in products])
        season = np.nan_to_num(np.cos(2 * np.pi * (np.arange(1, MONTHS + 1)[:, None] - best_months) / MONTHS))
        demand = np.exp(self.appeal + season).reshape(MONTHS * len(TASTES), self.items_per_taste)
        # ItemRegistry K, one for each month and taste, spans K to K + 1, so that one search draws from all shelves.
        shares = demand.cumsum(axis=1) / demand.sum(axis=1, keepdims=True)
        self.shelves = (shares + np.arange(len(demand))[:, None]).ravel()

    def pick(self, tastes: np.ndarray, months: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """One item for each taste and month (from 0), by popularity and season."""
        drawn = months * len(TASTES) + tastes + random.random(len(tastes))
        return np.searchsorted(self.shelves, drawn) % len(self.table)
