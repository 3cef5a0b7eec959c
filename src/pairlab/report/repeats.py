"""The runs of the experiment ``robustness``, read as the experiments that they repeat."""

from pathlib import Path
from typing import Any

import pandas as pd

from pairlab.report.verdicts import NotRun, Results

SEEDS = 3
CHOSEN = "chosen"
# The files of conf/variant, in words.
VARIANTS = {
    CHOSEN: "as chosen",
    "slower": "at a third of the learning rate",
    "faster": "at three times the learning rate",
    "longer": "at twice the budget",
}


class Repeats(Results):
    """One variant's runs. A claim's own function can judge them, as it does the full tables."""

    def __init__(self, runs: pd.DataFrame, variant: str) -> None:
        super().__init__(Path())
        self._runs = runs[runs["variant"] == variant]

    def runs(self, experiment: str, seeds: int, **where: Any) -> pd.DataFrame:
        return super().runs(experiment, min(seeds, SEEDS), **where)

    def _read(self, experiment: str, name: str) -> pd.DataFrame:
        runs = self._runs[self._runs["experiment"] == experiment]
        if name != "runs.csv" or runs.empty:
            raise NotRun(f"robustness has no {name} of {experiment}.")
        # Beside other experiments' columns, `task.alpha` may have lost its short name.
        own = list(runs.dropna(axis="columns", how="all"))
        short = {str(key).rpartition(".")[2]: runs[key] for key in own}
        return runs.assign(**{leaf: short[leaf] for leaf in short if leaf not in own})
