from sqlalchemy.orm import Session

from lookalike.seeds import changes, seed
from lookalike.store import SeedRow, row_named

up_to_date = changes.refresh_seed


def _row(session: Session, name: str) -> SeedRow:
    return row_named(session, SeedRow, name)


class live_seeds:
    change = staticmethod(changes.edit_seed)


class seeds:
    add_from_file = staticmethod(changes.add_list_seed)
    add_from_rule = staticmethod(changes.add_rule_seed)
    delete = staticmethod(seed.delete_seed)
    every = staticmethod(seed.list_seeds)
    get = staticmethod(seed.get_seed)
    opened = staticmethod(seed.open_seed)
    members_of = staticmethod(seed.members_of)
    row_of = staticmethod(_row)
