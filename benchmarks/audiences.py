"""Lift at 5% of the default, of each member of the blend, of the three merges and of the peers."""

import argparse
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

import numpy as np

from benchmarks.markdown import print_table
from benchmarks.tasks import Task, geometric_mean, tasks_in
from lookalike.embedding import Merge, TrainOptions
from lookalike.scoring import ScorerName


def our_lifts(task: Task, merges: list[Merge], scorers: list[ScorerName]) -> dict[str, float]:
    lifts: dict[str, list[float]] = {}
    with TemporaryDirectory() as scratch:
        workspace = task.workspace(Path(scratch))
        for merge in merges:
            workspace.train(merge=merge)
            is_default = merge == TrainOptions.of().merge
            compared: list[ScorerName] = scorers if is_default else ["blend"]
            for campaign in task.campaigns:
                campaign.add_to(workspace, Path(scratch))
                for scorer in compared:
                    name = f"member: {scorer}" if scorer != "blend" else f"merge: {merge}" + " (default)" * is_default
                    ranking = workspace.expand("campaign", "100%", scorer=scorer).members()["user_id"]
                    lifts.setdefault(name, []).append(campaign.lift(ranking))
    return {name: float(np.mean(found)) for name, found in lifts.items()}


def peers_of(task: Task) -> dict[str, float]:
    if (recorded := task.folder / "peers.json").exists():
        return {name: figures["lift"] for name, figures in json.loads(recorded.read_text()).items()}
    from benchmarks.audience_peers import peer_lifts

    return peer_lifts(task)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="tasks, or folders of tasks")
    parser.add_argument("--merges", nargs="+", choices=get_args(Merge), default=get_args(Merge)[::-1])
    parser.add_argument("--scorers", nargs="+", choices=get_args(ScorerName), default=get_args(ScorerName))
    given = parser.parse_args(arguments)
    ratios: dict[str, dict[str, float]] = {}
    best: dict[str, float] = {}
    for task in tasks_in(given.folders):
        name, peers = task.folder.name, {f"peer: {name}": lift for name, lift in peers_of(task).items()}
        best[name] = max(peers.values())
        for method, lift in (our_lifts(task, given.merges, given.scorers) | peers).items():
            ratios.setdefault(method, {})[name] = lift / best[name]
        print(f"{name} is done", file=sys.stderr)
    rows = [["best peer's lift", *(f"{lift:.2f}" for lift in best.values()), ""]]
    for method, found in ratios.items():
        overall = f"{geometric_mean(list(found.values())):.3f}" if len(found) == len(best) else ""
        rows.append([method, *(f"{found[name]:.2f}" if name in found else "" for name in best), overall])
    print_table(["Lift over the best peer's", *best, "overall"], rows)


if __name__ == "__main__":
    main()
