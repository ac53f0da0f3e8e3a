"""The API's bearer token. It is made on first use, and only the workspace's owner can read it."""

import secrets

from lookalike.common import outputs
from lookalike.store import Store, locked

FILE = "api-token"


def token_of(store: Store, *, renew: bool = False) -> str:
    with locked(store.root / ".token.lock"):
        if renew or not (store.root / FILE).exists():
            with outputs.whole_or_absent() as batch, batch.stream(store.root / FILE) as stream:
                stream.write(secrets.token_hex(32).encode())
        return (store.root / FILE).read_text().strip()
