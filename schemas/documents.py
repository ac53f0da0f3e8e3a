"""Which schemas there are."""

import importlib
import pkgutil
from collections.abc import Iterator
from typing import Any

from pydantic.alias_generators import to_snake

import lookalike
from lookalike.api import routes
from lookalike.common import Options
from lookalike.ingest import HEADERS

from .tables import table_schema

DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}


def documents() -> dict[str, dict[str, Any]]:
    """Each schema, by the name of its file."""
    tables = {f"tables/{table}.json": table_schema(table) for table in HEADERS}
    options = {
        f"options/{to_snake(model.__name__).removesuffix('_options')}.json": model.model_json_schema()
        for model in options_models()
    }
    return {name: DIALECT | schema for name, schema in (tables | options).items()} | {
        "openapi.json": routes().openapi()
    }


def options_models() -> Iterator[type[Options]]:
    """Every subclass of `Options` in the package, so that a new one needs no listing."""
    for module in pkgutil.walk_packages(lookalike.__path__, "lookalike."):
        runs_on_import = (
            module.name.endswith("__main__")
            or ".migrations." in module.name
            or module.name.startswith("lookalike.app.")
        )
        if not runs_on_import:
            importlib.import_module(module.name)
    return descendants(Options)


def descendants(model: type[Options]) -> Iterator[type[Options]]:
    for child in model.__subclasses__():
        if child.__module__.startswith("lookalike.") and child.__name__.endswith("Options"):
            yield child
        yield from descendants(child)
