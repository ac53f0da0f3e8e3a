"""What an editor, `help` and a type checker see of the Python API."""

import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import lookalike
from lookalike import Jobs, Workspace

ROOT = Path(__file__).parents[2]

ACCEPTED = """
shop.expand("vip", 5, exclude="a", holdout="10%", has=None)
shop.expand("vip", size="5%", name="big", exclude=["a", "b"], where=["age > 3"], holdout=0.1, for_item=7)
shop.expand_bands("vip", ["1%", "5%"], where="age > 3")
shop.import_data(events="orders.csv", columns={"events": {"user_id": "Who"}}, exported_at="2026-01-01", decimal=None)
shop.add_seed("met", ["pat@example.com", 1042])
shop.import_data(events=["may.csv", "june.csv"])
shop.add_rule_seed("big", items=[1, "mug"], top_spenders=100, days=30)
shop.train_ctr("din", history=10, dice=False)
shop.measure("big", "orders.csv", window_days=7, column="Email", timezone="Europe/Berlin")
shop.jobs.schedule_refresh("big", "daily", "files", to=["meta"], changes=True)
""".strip().splitlines()
REJECTED = """
shop.expand("vip", 5, holdot="10%")
shop.expand("vip", 5, has="fax")
shop.train(max_epochs="many")
shop.jobs.export_batch("files", too="meta")
shop.expand("vip", 5).membres()
""".strip().splitlines()


def test_a_type_checker_accepts_the_manuals_calls_and_rejects_mistakes():
    lines = ["from lookalike import Workspace", "shop = Workspace('shop')", *ACCEPTED, *REJECTED]
    # Without the libraries, which are slow to read and declare none of the options.
    quickly = ["--config-file=", "--no-site-packages", "--follow-imports=silent", f"--cache-dir={os.devnull}"]
    command = [sys.executable, "-m", "mypy", *quickly, "-c", "\n".join(lines)]
    found = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    assert [lines[int(number) - 1] for number in re.findall(r"<string>:(\d+): error", found)] == REJECTED, found


def test_help_lists_each_option_with_its_default_and_description(tmp_path):
    measure = Workspace(tmp_path).measure
    parameters = inspect.signature(measure).parameters
    assert list(parameters)[:2] == ["audience", "conversions"]
    assert (parameters["window_days"].default, parameters["window_days"].annotation) == (30, "int | None")
    assert "window_days: How long after a person's first export a conversion counts." in inspect.getdoc(measure)


@pytest.mark.parametrize("public", [Workspace, Jobs])
def test_every_method_is_described_and_spells_out_its_options(public):
    for name, method in inspect.getmembers(public, inspect.isfunction):
        if not name.startswith("_") and not method.__module__.startswith("lookalike.store"):
            assert method.__doc__, name
            assert ": None" not in method.__doc__, f"An option of {name} has no description."
            assert "**" not in str(inspect.signature(method)), name


def test_the_package_exports_its_types():
    assert {"Seed", "Audience", "Report", "Event", "NotFound"} <= set(lookalike.__all__)
    assert all(inspect.isclass(getattr(lookalike, name)) for name in lookalike.__all__)
