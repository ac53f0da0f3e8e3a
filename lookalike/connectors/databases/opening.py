"""Finds the kind of a source's database. A driver is loaded only when it is needed."""

from importlib import import_module

from sqlalchemy import URL

from lookalike.connectors.databases.base import Database

KINDS = {
    "sqlite": ("sqlite", "SQLite"),
    "duckdb": ("duck", "DuckDB"),
    "postgresql": ("postgres", "Postgres"),
    "mysql": ("mysql", "MySQL"),
}


def database_at(url: URL, remote: bool) -> Database:
    module, kind = KINDS.get(url.get_backend_name(), ("base", "Database"))
    return getattr(import_module(f"{__package__}.{module}"), kind)(url, remote)
