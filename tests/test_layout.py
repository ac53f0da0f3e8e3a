"""The rules of the layout that import-linter cannot state."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCES = [file for top in ("lookalike", "app", "jobs", "schemas") for file in sorted((ROOT / top).rglob("*.py"))]
MOST_FILES = 14


def exports_of(stub):
    return {alias.name for statement in ast.parse(stub.read_text()).body for alias in statement.names}


def test_folders_use_only_what_the_others_export():
    exports = {stub.parent.name: exports_of(stub) for stub in ROOT.glob("lookalike/*/__init__.pyi")}
    reaching_in = []
    for file in SOURCES:
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom) and not node.level and node.module.startswith("lookalike."):
                _, folder, *inside = node.module.split(".")
                is_own = file.is_relative_to(ROOT / "lookalike" / folder)
                if folder in exports and not is_own and (inside or {a.name for a in node.names} - exports[folder]):
                    reaching_in.append(f"{file.relative_to(ROOT)}:{node.lineno}")
    assert exports
    assert reaching_in == []


@pytest.mark.parametrize("folder", sorted({str(file.parent.relative_to(ROOT)) for file in SOURCES}))
def test_a_folder_says_its_job_and_can_be_seen_at_a_glance(folder):
    assert ast.get_docstring(ast.parse((ROOT / folder / "__init__.py").read_text()))
    assert len([file for file in (ROOT / folder).glob("*.py") if not file.name.startswith("__")]) <= MOST_FILES
