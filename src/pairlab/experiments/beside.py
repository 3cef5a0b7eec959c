"""``beside=DIR``: a sweep's rows join those of an earlier table, if the comparison is fair."""

import sys
from collections.abc import Sequence
from typing import Any

import pandas as pd

from pairlab.common.errors import PairlabError
from pairlab.common.files import conf_dir
from pairlab.common.messages import count
from pairlab.experiments import protocol
from pairlab.experiments.job import Row
from pairlab.experiments.plan import Plan, Run
from pairlab.experiments.stored import HARDWARE, Stored, is_same, with_labels
from pairlab.tasks import build

# Results that depend on the data alone, and so tell whether a table's data are the same.
OF_THE_DATA = ("one_way_pairs", "leak_share", "queries", "constant_accuracy", "bayes_accuracy")


class Beside:
    """The table that a plan's ``beside`` names. ``runs`` are those of the plan that it lacks."""

    def __init__(self, plan: Plan) -> None:
        self.plan, name = plan, str(plan.config.beside)
        if not (table := Stored.read(name)):
            raise PairlabError(f"beside={name} has no runs.csv. Name the folder of one experiment")
        if plan.folder.resolve().is_relative_to(table.folder.resolve()):
            raise PairlabError(
                f"This sweep would write into {name}, the table that it reads. "
                "Choose another out_dir= or name="
            )
        self.table, self.protocols = table, protocol.read(table.folder) or self._usual(table)
        self.runs = [run for run in plan.runs if table.rows_of(run).empty]
        if not self.runs:
            raise PairlabError(
                f"{name} has all these runs already. Name your own, as in head=mine. To check a "
                f"rerun, leave out beside= and use `pairlab report {plan.folder} --against {name}`"
            )
        for run in self.runs:
            self._check_protocol(run)
        for run in self.runs:
            data = build.dataset(run.settings)
            self._check_data(run, protocol.data_facts(data) | {"note": data.note})
        if known := len(plan.runs) - len(self.runs):
            print(f"note: {count(known, 'run')} of this grid come from {name}", file=sys.stderr)

    def check_results(self, rows: Sequence[Row]) -> None:
        """Refuse runs whose test sets turn out to differ from the table's."""
        for run, row in zip(self.runs, rows, strict=True):
            metrics = row.get("record", {}).get("metrics", {})
            self._check_data(run, {name: metrics[name] for name in OF_THE_DATA if name in metrics})

    def _usual(self, table: Stored) -> protocol.Protocols:
        """For a table that keeps no protocol: that of its experiment, which is how it is drawn."""
        if changed := [w for w in " ".join(table.runs["changed"]).split() if not _is_own(w)]:
            raise PairlabError(
                f"{table.name} was made with {changed[0]}, and has no {protocol.FILE} that says "
                "what else its runs shared. Run its sweep again"
            )
        name = table.folder.resolve().name
        if not (conf_dir() / "experiment" / f"{name}.yaml").exists():
            name = self.plan.config.hydra.runtime.choices.get("experiment")
        return protocol.shared_by(Plan([f"+experiment={name}"] if name else []).runs)

    def _check_protocol(self, run: Run) -> None:
        data = str(run.labels["data"])
        if data not in self.protocols or data not in set(self.table.runs["data"]):
            raise self._refusal(f"it has no run on data={data}")
        theirs, ours = self.protocols[data], protocol.protocol_of(run)
        compared = theirs.keys() & ours.keys()
        for key in sorted(compared):
            if theirs[key] != ours[key]:
                raise self._refusal(f"{key} is {theirs[key]} there, and {ours[key]} in {run.cell}")
        # An override may also add a key, remove one, or keep one from being tuned.
        there, here = (
            [set(text.split()) for text in self.table.runs["changed"]],
            run.changed.split(),
        )
        lacking = set.intersection(*there).difference(here)
        for word in sorted(lacking | set(here).difference(*there)):
            key = word.partition("=")[0]
            is_compared = key in compared and f"tune.{key}" not in ours
            if "=" in word and not is_compared and not _is_own(word, run):
                how = "with" if word in lacking else "without"
                raise self._refusal(f"its runs were made {how} {word}")
        if self._peers(run).empty:
            raise self._refusal(f"it has no run to compare with {run.name}")

    def _check_data(self, run: Run, found: dict[str, Any]) -> None:
        peers = self._peers(run)
        for name, value in found.items():
            cells = set(peers[name]) - {""} if name in peers else set()
            if cells and not any(is_same(cell, value) for cell in cells):
                data = run.labels["data"]
                raise self._refusal(f"{data} has {name} {min(cells)} there, and {value} here")

    def _peers(self, run: Run) -> pd.DataFrame:
        """The table's rows that have another head or method in the run's place."""
        changed = [word.partition("=")[0] for word in run.changed.split()]
        return with_labels(self.table.runs, run, ["head", "method", *changed])

    def _refusal(self, cause: str) -> PairlabError:
        return PairlabError(f"These runs cannot stand beside {self.table.name}: {cause}")


def _is_own(override: str, run: Run | None = None) -> bool:
    """Whether an override changes only a row's own head or method, or its hardware."""
    key = override.partition("=")[0]
    groups = ("head", "pipeline", *(protocol.OF_A_METHOD if run and "method" in run.labels else ()))
    return key in HARDWARE or key.removeprefix("tune.").split(".")[0] in groups
