"""How a function becomes a command."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import typer

import lookalike
from lookalike.cli.flags import Flags
from lookalike.cli.terminal import Terminal
from lookalike.common import InputError

Command = Callable[..., object]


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


# A command gets these by naming them as parameters. One that may create the workspace takes the invocation.
SUPPLIED: dict[str, Callable[[Invocation], object]] = {
    "workspace": Invocation.existing_workspace,
    "terminal": lambda invocation: invocation.terminal,
    "invocation": lambda invocation: invocation,
}


class Commands(typer.Typer):
    def add(self, name: str, flags: Flags | None = None) -> Callable[[Command], Command]:
        """Add a command. `flags` fill its `**options`, and what it returns is printed under --json."""

        def added(function: Command) -> Command:
            own = inspect.signature(function).parameters

            @wraps(function)
            def command(context: typer.Context, **given: Any) -> None:
                supplied = {name: supply(context.obj) for name, supply in SUPPLIED.items() if name in own}
                result = function(**supplied, **given)
                if result is not None:
                    context.obj.terminal.result(result)

            typed = [each for each in own.values() if each.name not in SUPPLIED and each.kind != each.VAR_KEYWORD]
            context = inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=typer.Context)
            parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in [context, *typed, *(flags or [])]]
            parameters.sort(key=lambda each: each.default is not each.empty)  # the help lists what is required first
            # Typer reads these two.
            command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
            command.__annotations__ = {each.name: each.annotation for each in parameters}
            self.command(name)(command)
            return function

        return added
