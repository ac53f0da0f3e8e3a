"""Test AUC of each click model, and of DIN without Dice and without its regularisation."""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl
from sklearn.metrics import roc_auc_score

from benchmarks.markdown import print_table
from lookalike import Workspace
from lookalike.ctr import NoHistory

VARIANTS: dict[str, dict[str, Any]] = {
    "base": {"model": "base"},
    "DIN": {"model": "din"},
    "DIN without Dice": {"model": "din", "dice": False},
    "DIN without regularisation": {"model": "din", "regularise": False},
    "BST": {"model": "bst"},
    "DLRM": {"model": "dlrm"},
}


def imported(task: Path, scratch: str) -> Workspace:
    workspace = Workspace(scratch)
    files = (task / f"{table}.parquet" for table in ("events", "users", "items", "impressions"))
    workspace.import_data(*(file if file.exists() else None for file in files))
    return workspace


def figures(task: Path) -> dict[str, str]:
    clicked, found = pl.read_parquet(task / "test.parquet")["clicked"].to_numpy(), {}
    with TemporaryDirectory() as scratch:
        workspace = imported(task, scratch)
        for name, options in VARIANTS.items():
            try:
                workspace.train_ctr(**options)
            except NoHistory:
                continue
            chances = workspace.score_ctr(task / "test.parquet", options["model"])["ctr"].to_numpy()
            found[name] = f"{roc_auc_score(clicked, chances):.4f} ({chances.sum() / clicked.sum():.2f})"
    peers = json.loads((task / "peers.json").read_text()) if (task / "peers.json").exists() else {}
    return found | {f"peer: {name}": f"{auc:.4f}" for name, auc in peers.items()}


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="tasks, or folders of tasks")
    tasks = [
        file.parent for folder in parser.parse_args(arguments).folders for file in sorted(folder.rglob("test.parquet"))
    ]
    columns = [figures(task) for task in tasks]
    methods = dict.fromkeys([*VARIANTS, *(method for column in columns for method in column)])
    rows = ([method, *(column.get(method, "") for column in columns)] for method in methods)
    print_table(["AUC (predicted over actual clicks)", *(task.name for task in tasks)], rows)


if __name__ == "__main__":
    main()
