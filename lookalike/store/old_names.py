from lookalike.store.queue.records import JobKind
from lookalike.store.store import Store, holds_off_erasure

Kind = JobKind
steady = holds_off_erasure


def moved(store: Store, text: str) -> Store:
    from lookalike.store.to_postgres import move_to_postgres

    return move_to_postgres(store, text)
