"""What a source may reach. A dashboard's or an API's user gets nothing that belongs to the server itself."""

import socket
from pathlib import Path

from sqlalchemy import URL

from lookalike.common import InputError
from lookalike.connectors.options import SourceOptions
from lookalike.connectors.urls import FILE_DATABASES
from lookalike.store import Store

ONLY_LOCALLY = "Add such a source in Python or on the command line."
# Other drivers and options can name files, commands or the machine's own credentials.
REMOTE_BACKENDS = {"postgresql": {"sslmode"}, "mysql": {"charset", "ssl_verify_cert", "ssl_verify_identity"}}


def check_options(options: SourceOptions, remote: bool) -> None:
    if remote and (options.url_env or options.password_env):
        raise InputError(f"The server's environment variables cannot be used from here. {ONLY_LOCALLY}")


def check_path(store: Store, path: Path, remote: bool, within: Path | None) -> None:
    """`path` is resolved. Whether it exists is not given away."""
    if remote and not (within and path.is_relative_to(within.expanduser().resolve())):
        raise InputError(f"That file or folder of the server cannot be used from here. {ONLY_LOCALLY}")
    if path.is_relative_to(store.root):
        raise InputError("A source cannot lie inside the workspace.")


def check_url(store: Store, url: URL, remote: bool, within: Path | None) -> None:
    backend = url.get_backend_name()
    if backend in FILE_DATABASES:
        check_path(store, Path(str(url.database)), remote, within)
    elif remote:
        if backend not in REMOTE_BACKENDS:
            raise InputError(f"Only PostgreSQL, MySQL and MariaDB can be added from here. {ONLY_LOCALLY}")
        if url.query.keys() - (allowed := REMOTE_BACKENDS[backend]):
            raise InputError(f"From here, the URL takes no option but {', '.join(sorted(allowed))}. {ONLY_LOCALLY}")
        # A driver fills what is missing from the server's environment and its password files.
        if not (url.host and url.username and url.password and url.database) or "/" in url.host:
            raise InputError("Give the host's name, the user, the password and the database.")
        # By name alone, since one host has many names.
        if (backend, url.database) == (store.url.get_backend_name(), store.url.database):
            raise InputError(f"That database has the name of the workspace's own. {ONLY_LOCALLY}")


def is_this_machine(host: str) -> bool:
    """Only an address of this machine can be bound."""
    for family, kind, _, _, address in socket.getaddrinfo(host, 0, type=socket.SOCK_STREAM):
        try:
            with socket.socket(family, kind) as probe:
                probe.bind(address)
        except OSError:
            continue
        return True
    return False
