import subprocess
import sys

from lookalike.cluster.scratch import scratch_folder
from lookalike.store import Store

TRAINING = """
import pathlib, sys
from lookalike.cluster.scratch import scratch_folder
from lookalike.store import Store

with scratch_folder(Store(pathlib.Path(sys.argv[1]))) as folder:
    (folder / "state").touch()
    print(flush=True)
    input()
"""


def test_a_killed_trainings_folder_is_swept_and_a_living_ones_is_not(tmp_path):
    store = Store(tmp_path)
    command = [sys.executable, "-c", TRAINING, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as training:
        training.stdout.readline()
        with store.alone():
            store.sweep()
        assert list(tmp_path.rglob("state"))
        training.kill()
    store.sweep()
    assert not list(tmp_path.rglob("state"))

    (tmp_path / ".ray-older").mkdir()
    with scratch_folder(store):
        pass
    assert not list(tmp_path.rglob("*ray-*"))
