"""Public tables of people, citations and restaurants, each with the truth about its duplicates."""

from pathlib import Path

import numpy as np
import pandas as pd

from pairlab.common.errors import PairlabError
from pairlab.data.readers.sources import SOURCES
from pairlab.data.two_tables import OneTable, TwoTables, entities, pair_fields
from pairlab.io import Matches, Records, read_records

FILES = {
    "febrl3": "dataset3.csv",
    "febrl4_a": "dataset4a.csv",
    "febrl4_b": "dataset4b.csv",
    "fake_1000": "fake_1000.csv",
    "historical": "historical_figures_with_errors_50k.parquet",
    "cora": "cora.csv",
    "restaurants": "restaurant-nophone-training.csv",
}
ANSWERS = ["rec_id", "cluster", "unique_id", "Entity Id"]  # Each would give the truth away.


def read_duplicates(name: str) -> OneTable:
    """One table with its rows shuffled. ``febrl4_a`` has no duplicates."""
    if name not in FILES:
        raise PairlabError(f"There is no table '{name}'; choose from {', '.join(FILES)}")
    records, groups = _read(name)
    return OneTable(records=records, truth=groups)


def read_febrl4() -> TwoTables:
    """Two tables of the same 5,000 generated people. All the matches are known."""
    (sources, first), (targets, second) = _read("febrl4_a"), _read("febrl4_b")
    truth = np.stack(np.intersect1d(first, second, return_indices=True)[1:], 1)
    return TwoTables(
        sources=sources,
        targets=targets,
        fields=pair_fields(sources, targets),
        known=Matches("febrl4", truth, np.ones(len(truth), int)),
        hold_out="records",
        truth=truth,
    )


def _read(name: str) -> tuple[Records, np.ndarray]:
    with SOURCES["records"].open() as found:
        paths = {path.name: path for path in found}
        frame = _frame(paths[FILES[name]])
        if name == "cora":
            pairs = np.loadtxt(paths["cora_gt.csv"], int, delimiter="|")
            itself = np.c_[np.arange(len(frame)), np.arange(len(frame))]
            groups = entities(np.r_[pairs, itself], len(frame), len(frame))[0]
        elif "rec_id" in frame:
            groups = frame["rec_id"].str.split("-").str[1].astype(int).to_numpy()
        else:
            groups = pd.factorize(frame["cluster" if "cluster" in frame else "unique_id"])[0]
    order = np.random.default_rng(list(FILES).index(name)).permutation(len(frame))
    fields = frame.drop(columns=ANSWERS, errors="ignore").filter(regex="^(?!Unnamed)")
    return read_records(fields.iloc[order].assign(id=range(len(frame)))), groups[order]


def _frame(path: Path) -> pd.DataFrame:
    if path.suffix == ".parquet":
        return pd.read_parquet(path)
    separator = "|" if path.name == FILES["cora"] else ","
    return pd.read_csv(path, sep=separator, dtype=str, skipinitialspace=True)
