"""A bounded load test of the API on loopback, with a generated shop, while its model version changes."""

import argparse
import http.client
import itertools
import json
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.markdown import print_table
from lookalike import Workspace
from lookalike.access import token_of
from lookalike.demo import SEED, load_demo

CANDIDATES, TURN_SECONDS = 100, 0.1
KINDS = ("/health", "look-alike score", f"click scores, {CANDIDATES} candidates")
RETRAIN = "import sys, lookalike; w = lookalike.Workspace(sys.argv[1]); w.train(max_epochs=1); w.update()"


@contextmanager
def serving(workspace: Workspace) -> Iterator[int]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "lookalike", "-w", str(workspace.store.root), "api", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        assert server.stdout
        server.stdout.readline()
        try:
            yield port
        finally:
            server.terminate()


class Client:
    """Each request is about another person. The server keeps no answers, so repeats would gain nothing."""

    def __init__(self, workspace: Workspace, port: int) -> None:
        dataset = workspace.store.dataset()
        self.connection = http.client.HTTPConnection("127.0.0.1", port)
        self.headers = {"Authorization": f"Bearer {token_of(workspace.store)}", "Content-Type": "application/json"}
        self.people = itertools.cycle(dataset.user_ids(np.flatnonzero(dataset.learnable)).shuffle().to_list())
        self.items = dataset.item_ids.ids.sample(CANDIDATES, with_replacement=True, seed=0).to_list()
        self.versions: set[str] = set()
        self.failed = 0

    def ask(self, kind: int) -> float:
        person = next(self.people)
        path = ("/health", f"/v1/scores?seed={SEED}&user_id={person}", "/v1/clicks")[kind]
        body = json.dumps({"user_id": person, "item_ids": self.items}).encode() if kind == 2 else None
        started = time.perf_counter()
        self.connection.request("POST" if body else "GET", path, body, self.headers)
        response = self.connection.getresponse()
        answer, seconds = response.read(), time.perf_counter() - started
        self.failed += response.status != 200
        if kind == 1 and response.status == 200:
            self.versions.add(json.loads(answer)["scores"][0]["model_version"])
        return seconds

    def turn(self) -> list[list[float]]:
        """Each kind of request in turn, so that all meet the same conditions."""
        found: list[list[float]] = [[] for _ in KINDS]
        for kind, times in enumerate(found):
            while sum(times) < TURN_SECONDS:
                times.append(self.ask(kind))
        return found


def rows_of(phase: str, turns: list[list[list[float]]]) -> Iterator[list[str]]:
    times = [np.concatenate(parts) * 1000 for parts in zip(*turns, strict=True)]
    for kind, ms in zip(KINDS, times, strict=True):
        figures = np.median(ms), np.quantile(ms, 0.99), np.median(ms) / np.median(times[0])
        yield [phase, kind, f"{1000 / ms.mean():,.0f}", *(f"{figure:.2f}" for figure in figures)]


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=20_000)
    parser.add_argument("--turns", type=int, default=20, help="before the retraining starts")
    given = parser.parse_args(arguments)
    with TemporaryDirectory() as folder:
        workspace = Workspace(folder)
        load_demo(workspace, people=given.people)
        workspace.train_ctr("din", max_epochs=1)
        with serving(workspace) as port:
            client = Client(workspace, port)
            client.turn()
            quiet, changing = [client.turn() for _ in range(given.turns)], []
            with subprocess.Popen([sys.executable, "-c", RETRAIN, folder]) as retraining:
                while len(client.versions) < 2 and not retraining.poll():
                    changing.append(client.turn())
                changing.append(client.turn())
    rows = [*rows_of("quiet", quiet), *rows_of("retraining", changing)]
    print_table(["Machine", "Request", "A second", "p50, ms", "p99, ms", "p50 over /health's"], rows)
    print(f"Failed requests: {client.failed}. Model versions seen: {len(client.versions)}.")


if __name__ == "__main__":
    main()
