import errno
import os
import signal
from contextlib import suppress
from pathlib import Path

import pytest

from lookalike import Workspace


def refusal(ending, status=2):
    """The one line that a refused command prints, beside the names of the stages it had begun."""
    (line,) = [line for line in ending.err.splitlines() if not line.endswith("...")]
    assert (ending.status, ending.out) == (status, "")
    assert line.startswith("Error: ")
    return line


@pytest.fixture
def untrained(lookalike, shop):
    assert lookalike("import", "--users", shop.tables["users"]).status == 0
    assert lookalike("seed", "add", "vip", shop.seed_file).status == 0


def test_a_missing_file(lookalike):
    name = "a folder with a very long name/" * 5 + "[bold]orders.csv"
    assert f"{name} does not exist" in refusal(lookalike("import", "--events", name))
    assert not Path("workspace").exists()


def test_a_missing_column(lookalike):
    Path("orders.csv").write_text("item_id,timestamp\nmug,2025-01-31\n")
    assert "user_id" in refusal(lookalike("import", "--events", "orders.csv"))


def test_an_empty_file(lookalike):
    Path("orders.csv").touch()
    assert "empty" in refusal(lookalike("import", "--events", "orders.csv"))


def test_a_bad_size_an_unknown_seed_and_an_untrained_workspace(lookalike, untrained):
    assert "'150%'" in refusal(lookalike("expand", "vip", "--size", "150%"))
    assert "no seed named 'vap'" in refusal(lookalike("expand", "vap", "--size", "5%"))
    assert "train" in refusal(lookalike("expand", "vip", "--size", "5%")).lower()


@pytest.mark.parametrize(
    ("option", "value", "words"),
    [
        ("--size", "many", "Bad size"),
        ("--seed", "nowhere.csv", "nowhere.csv does not exist"),
        ("--out", "nowhere/audience.csv", "nowhere does not exist"),
        ("--out", "vip.csv", "one of the input files"),
        ("--to", "fax", "no export format"),
        ("--column", "user_id", "TABLE.COLUMN=HEADER"),
    ],
)
def test_run_checks_its_options_before_any_work(lookalike, shop, option, value, words):
    Path("vip.csv").write_text("user_id\n1\n")
    given = {"--events": shop.tables["events"], "--seed": "vip.csv", "--size": "5%", "--out": "a.csv", option: value}
    assert words in refusal(lookalike("-w", "kept", "run", *(part for pair in given.items() for part in pair)))
    assert not Path("kept").exists()


def test_run_matches_the_seed_before_training(lookalike, shop, monkeypatch):
    monkeypatch.setattr(Workspace, "train", None)
    Path("vip.csv").write_text("user_id\ndemo-000001\n")
    ending = lookalike("run", "--users", shop.tables["users"], "--seed", "vip.csv", "--size", "5", "--out", "a.csv")
    assert ending.status == 2
    assert "needs 20 matched people" in ending.err


@pytest.mark.parametrize("command", ["train", "seed list", "audience list", "similar 1", "export a --out a.csv"])
def test_a_mistyped_workspace_is_not_created(lookalike, command):
    assert "no workspace at shpo" in refusal(lookalike("-w", "shpo", *command.split()))
    assert not Path("shpo").exists()


@pytest.mark.parametrize("arguments", ["--json seed list", "seed list --json", "expand --json", "--json nonsense"])
def test_errors_are_json_too(lookalike, arguments):
    ending = lookalike(*arguments.split())
    assert (ending.status, list(ending.json)) == (2, ["error"])


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [(KeyboardInterrupt(), 130, "Interrupted"), (OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)), 1, "disk is full")],
)
def test_ctrl_c_and_a_full_disk_end_cleanly(lookalike, monkeypatch, error, status, words):
    def fail(*_, **__):
        raise error

    Workspace("workspace")
    monkeypatch.setattr(Workspace, "train", fail)
    assert words in refusal(lookalike("train"), status)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stop_that_a_library_turns_into_its_own_error_is_still_a_stop(lookalike, monkeypatch, number):
    def query(*_, **__):
        with suppress(KeyboardInterrupt):
            signal.raise_signal(number)
        raise RuntimeError("Query interrupted")

    Workspace("workspace")
    monkeypatch.setattr(Workspace, "train", query)
    assert "Interrupted" in refusal(lookalike("train"), 130)
