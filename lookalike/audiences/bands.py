"""Bands are audiences that take different stretches of one ranking. They are always built together."""

from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from lookalike.audiences.options import ExpandOptions
from lookalike.common import are_apart
from lookalike.store import AudienceRow


@dataclass(frozen=True)
class Definition:
    """How one audience is selection."""

    name: str
    seed_key: str
    excluded: tuple[str, ...]  # keys, which stand in for `options.exclude`
    options: ExpandOptions
    replaces: str | None  # the version of the audience that has this name now

    @classmethod
    def of(cls, row: AudienceRow) -> "Definition":
        return cls(row.name, row.seed_key, tuple(row.excluded), ExpandOptions(**row.settings), row.version)

    @property
    def ranking(self) -> tuple[object, ...]:
        """All that decides who is ranked, and in which order."""
        options = self.options
        filters = {(each.column.casefold(), each.op, frozenset(map(str.lower, each.values))) for each in options.where}
        return self.seed_key, set(self.excluded), filters, options.has, options.scorer


def other_bands(session: Session, definition: Definition) -> list[Definition]:
    """The stored audiences that must not overlap this one, those that must not overlap them, and so on."""
    rows = session.scalars(select(AudienceRow).filter_by(seed_key=definition.seed_key).order_by(AudienceRow.name))
    others = [
        other
        for other in map(Definition.of, rows)
        if other.name != definition.name and other.ranking == definition.ranking
    ]
    group = [definition]
    for band in group:  # it grows as it is walked
        group += [other for other in others if other not in group and are_apart(band.options.size, other.options.size)]
    return group[1:]
