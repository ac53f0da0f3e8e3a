"""What a seed's scorers must not see, because it defines the seed and does not describe it."""

from pydantic import BaseModel


class Mask(BaseModel):
    items: list[int] = []
    columns: list[str] = []
    measures: list[str] = []
    weights: list[float] = []
    """Whole kinds of event, by their weight."""
    days: int = 0
    """The last days of the log."""
    bought: bool = False
    """Nearly everyone in the seed has one of `items`, so the audience should be those items' next buyers."""

    def __bool__(self) -> bool:
        return bool(self.items or self.columns or self.measures or self.weights or self.days)

    def __or__(self, other: "Mask") -> "Mask":
        return Mask(
            items=sorted({*self.items, *other.items}),
            columns=sorted({*self.columns, *other.columns}),
            measures=sorted({*self.measures, *other.measures}),
            weights=sorted({*self.weights, *other.weights}),
            days=max(self.days, other.days),
            bought=self.bought or other.bought,
        )
