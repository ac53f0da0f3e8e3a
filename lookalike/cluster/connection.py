"""Joins the Ray cluster that the user named. It never starts one."""

import logging
import os
import socket
import threading
from importlib.util import find_spec

from lookalike.common import InputError

ADDRESS_VARIABLE = "LOOKALIKE_RAY_ADDRESS"
CONNECT_SECONDS = 10

connecting = threading.Lock()


def named_address() -> str:
    return os.environ.get(ADDRESS_VARIABLE, "").strip()


def on_cluster() -> bool:
    if not (address := named_address()):
        return False
    if find_spec("ray") is None:
        raise InputError("A Ray address needs the ray extra. In the clone, run: pip install '.[ray]'")
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    import ray

    with connecting:
        if not ray.is_initialized():
            check_reachable(address)
            ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    return True


def check_reachable(address: str) -> None:
    """Ray itself would keep trying for minutes."""
    host, _, port = address.rpartition(":")
    if not (host and port.isdecimal() and int(port) < 2**16) or "/" in host:
        raise InputError("A Ray address is the head node's HOST:PORT, such as 10.0.0.5:6379.")
    try:
        socket.create_connection((host.strip("[]"), int(port)), CONNECT_SECONDS).close()
    except OSError as error:
        raise InputError(f"No Ray cluster answers at {address}: {error.strerror or 'it timed out'}.") from error
