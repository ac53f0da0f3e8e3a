"""Lists to give, and ways to see what they did."""

import numpy as np
import polars as pl


def listing(folder, *lines):
    (folder / "list.csv").write_text("\n".join(lines) + "\n")
    return folder / "list.csv"


def reachable(workspace):
    dataset = workspace.store.dataset()
    return sorted(dataset.user_ids(np.flatnonzero(dataset.reachable)))


def everything_in(workspace):
    """Every byte, and the text of every Parquet file, which is packed."""
    files = [file for file in workspace.store.root.rglob("*") if file.is_file()]
    unpacked = [str(pl.read_parquet(file).rows()).encode() for file in files if file.suffix == ".parquet"]
    return b"".join([*unpacked, *(file.read_bytes() for file in files)])
