"""A first sync from a throwaway PostgreSQL, against an import of the same rows as CSV: time and peak memory."""

import argparse
import multiprocessing
import os
import resource
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psycopg

from benchmarks.markdown import print_table
from lookalike import Workspace

# Two lines to an order, ten orders to a person, 5,000 items, and one year.
ROWS = """
    CREATE UNLOGGED TABLE sold AS SELECT n AS id, 'order-' || n / 2 AS order_id,
        'user-' || abs(hashint8(n / 2)::bigint) % {people} AS user_id,
        'item-' || abs(hashint8(n)::bigint) % 5000 AS item_id, created_at,
        (1 + n % 9973 / 100.0)::numeric(10, 2) AS value, 1 + n % 3 AS quantity, created_at AS updated_at
    FROM generate_series(0, {rows} - 1::bigint) n,
        LATERAL (SELECT timestamp '2025-01-01' + n / 2 * 63072000 / {rows} * interval '1 second' AS created_at) t
"""
CHANGE = "UPDATE sold SET value = value + 1, updated_at = '2026-01-02' WHERE id % 1000 = 0"


class Run(NamedTuple):
    seconds: float
    gib: float
    events: int
    value: float


@contextmanager
def server() -> Iterator[str]:
    program = shutil.which("pg_ctl") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def pg_ctl(*arguments: str) -> None:
            subprocess.run([program, "-s", "-D", f"{folder}/data", *arguments], check=True, user=user, cwd=folder)

        pg_ctl("initdb", "-o", "--username=bench --auth=trust --encoding=UTF8 --locale=C --no-sync")
        pg_ctl("start", "-l", f"{folder}/log", "-o", f"-p {port} -h 127.0.0.1 -k {folder} -F")
        try:
            yield f"postgresql://bench@127.0.0.1:{port}/postgres"
        finally:
            pg_ctl("stop", "-m", "immediate")


def timed(folder: Path, file: Path | None) -> Run:
    shop, start = Workspace(folder), time.perf_counter()
    report = shop.import_data(events=file) if file else shop.sync("orders").imported
    seconds = time.perf_counter() - start
    assert report
    return Run(seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20, report.events, report.total_value)


def in_new_process(folder: Path, file: Path | None = None) -> Run:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(timed, folder, file).result()


def measure(rows: int, folder: Path, url: str) -> dict[str, Run]:
    with psycopg.connect(url, autocommit=True) as connection, connection.cursor() as cursor:
        cursor.execute(ROWS.format(rows=rows, people=max(rows // 20, 1)))
        cursor.execute("VACUUM ANALYZE sold")
        with (folder / "sold.csv").open("wb") as file, cursor.copy("COPY sold TO STDOUT (FORMAT csv, HEADER)") as lines:
            file.writelines(lines)
        os.environ["LOOKALIKE_KEY_FILE"] = str(folder / "secret.key")
        shop = Workspace(folder / "synced")
        shop.add_source("orders", table="events", url=url, query="select * from sold", cursor="updated_at")
        runs = {"CSV": in_new_process(folder / "imported", folder / "sold.csv")}
        runs["PostgreSQL"] = in_new_process(shop.store.root)
        cursor.execute(CHANGE)
        return runs | {"PostgreSQL, after 0.1% of the rows changed": in_new_process(shop.store.root)}


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millions", type=float, default=10)
    parser.add_argument("--scratch", type=Path, help="a folder with about 5 GB free for 10 million rows")
    given = parser.parse_args(arguments)
    with TemporaryDirectory(dir=given.scratch) as folder, server() as url:
        runs = measure(round(given.millions * 1e6), Path(folder), url)
    first = runs["CSV"].seconds
    print_table(
        ["From", "Seconds", "Over the CSV's", "Peak memory, GiB", "Events", "Total value"],
        (
            [name, f"{r.seconds:.1f}", f"{r.seconds / first:.2f}", f"{r.gib:.2f}", f"{r.events:,}", f"{r.value:,.2f}"]
            for name, r in runs.items()
        ),
    )


if __name__ == "__main__":
    main()
