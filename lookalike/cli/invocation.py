"""What every command is given: a terminal, and the way to its workspace."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

import typer

import lookalike
from lookalike.cli.terminal import Terminal
from lookalike.common import InputError


@dataclass
class Invocation:
    terminal: Terminal
    chosen_folder: Path | None = None

    @property
    def folder(self) -> Path:
        return self.chosen_folder or Path(os.environ.get("LOOKALIKE_WORKSPACE") or "workspace")

    def existing_workspace(self) -> lookalike.Workspace:
        """Opening a workspace creates it, which a mistyped path should not."""
        if not any((self.folder.expanduser() / name).exists() for name in ("catalog.db", "versions")):
            raise InputError(f"There is no workspace at {self.folder}. Name one with -w, or import data to create it.")
        return lookalike.Workspace(self.folder)


def invocation_of(context: typer.Context) -> Invocation:
    return context.obj


def opened(context: typer.Context) -> tuple[lookalike.Workspace, Terminal]:
    invocation = invocation_of(context)
    return invocation.existing_workspace(), invocation.terminal


def check_files(*files: Path | None) -> None:
    """Find a mistyped name before anything is created or any slow work starts."""
    for file in filter(None, files):
        if not file.expanduser().exists():
            raise InputError(f"The file {file} does not exist. Check its name and folder.")
