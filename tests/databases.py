"""Throwaway PostgreSQL and MariaDB servers on loopback."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import psycopg
import pymysql
import pytest

from tests.processes import free_port, until


@pytest.fixture(scope="session")
def postgres():
    found = shutil.which("pg_ctl") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None)
    if found is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL's server is not installed.")
    # The server refuses to run as root.
    user, port = "nobody" if os.geteuid() == 0 else None, free_port()
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def pg_ctl(*arguments):
            subprocess.run([found, "-s", "-D", f"{folder}/data", *arguments], check=True, user=user, cwd=folder)

        pg_ctl("initdb", "-o", "--username=test --auth=trust --encoding=UTF8 --locale=C --no-sync")
        server = SimpleNamespace(
            url=f"postgresql://test@127.0.0.1:{port}",
            start=lambda: pg_ctl("start", "-l", f"{folder}/log", "-o", f"-p {port} -h 127.0.0.1 -k {folder} -F"),
            stop=lambda: pg_ctl("stop", "-m", "fast"),
        )
        server.start()
        yield server
        pg_ctl("stop", "-m", "immediate")


@pytest.fixture(scope="session")
def postgres_server(postgres):
    return postgres.url


@pytest.fixture(scope="session")
def mariadb():
    """The port of a server whose root has no password."""
    found = shutil.which("mariadbd", path=f"{os.environ['PATH']}:/usr/sbin")
    if found is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("MariaDB's server is not installed.")
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        options = ["--no-defaults", f"--datadir={folder}/data", "--innodb-log-file-size=4M", "--skip-name-resolve"]
        options += ["--user=root"] * (os.geteuid() == 0)
        install = ["mariadb-install-db", *options, "--auth-root-authentication-method=normal", "--skip-test-db"]
        subprocess.run(install, check=True, capture_output=True)
        options += ["--bind-address=127.0.0.1", f"--port={port}", f"--socket={folder}/socket", "--log-error=log"]
        server = subprocess.Popen([found, *options, "--character-set-server=utf8mb4", "--default-time-zone=+03:00"])

        def is_up():
            with suppress(pymysql.OperationalError), pymysql.connect(host="127.0.0.1", port=port, user="root"):
                return True

        try:
            until(is_up)
            yield port
        finally:
            server.kill()
            server.wait()


def new_database(server, template="template1"):
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
    return f"{server}/{name}"


@pytest.fixture
def postgres_url(postgres_server):
    return new_database(postgres_server)


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    """The `database` argument of a workspace."""
    return request.getfixturevalue("postgres_url") if request.param == "postgres" else None
