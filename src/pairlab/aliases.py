"""Import paths of earlier releases, which programs and configs may still name."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# An old module, and the modules that now hold its names.
MOVED = {
    "build": ["training.build"],
    "checks": [],
    "checks.divergence": ["papers.divergence.checks"],
    "checks.margin": ["papers.margin.checks"],
    "checks.similarity": ["papers.similarity.checks"],
    "data.binary": ["data.two_classes", "tasks.margin.batches"],
    "data.crossmodal": ["tasks.crossmodal.batches"],
    "data.directed": ["tasks.directed.batches"],
    "data.download": ["data.readers.download"],
    "data.labelled": ["data.labels", "tasks.similarity.batches"],
    "data.module": ["tasks.batches", "common.validation"],
    "data.obo": ["io.obo"],
    "data.sources": ["data.readers.sources"],
    "errors": ["common.errors"],
    "files": ["common.files"],
    "model.problems": [],
    "model.problems.directed_training": ["tasks.directed.task"],
    "model.problems.similarity_training": [
        "tasks.similarity.batches",
        "tasks.similarity.partial_auc",
    ],
    "reduction": ["encoders.reduction"],
    "report.claims": ["report.verdicts"],
    "report.claims.crossmodal": ["papers.crossmodal.claims"],
    "report.claims.divergence": ["papers.divergence.claims"],
    "report.claims.margin": ["papers.margin.claims"],
    "report.claims.similarity": ["papers.similarity.claims"],
    "report.crossmodal": ["papers.crossmodal.figures"],
    "report.divergence_figures": ["papers.divergence.figures"],
    "report.margin_figures": ["papers.margin.figures"],
    "report.margin_tables": ["papers.margin.tables"],
    "report.similarity": ["papers.similarity.figures"],
    "scaling": ["encoders.scaling"],
    "tasks.margin_monitor": ["tasks.margin.monitor"],
    "tasks.solver": ["tasks.crossmodal.solver"],
    "topk": ["scoring.topk"],
}


class _OldPaths(MetaPathFinder, Loader):
    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name.startswith("pairlab.") and name.removeprefix("pairlab.") in MOVED:
            return ModuleSpec(name, self, is_package=True)
        return None

    def exec_module(self, module: ModuleType) -> None:
        for new in MOVED[module.__name__.removeprefix("pairlab.")]:
            names: dict[str, Any] = vars(import_module(f"pairlab.{new}"))
            vars(module).update({k: v for k, v in names.items() if not k.startswith("_")})


def install() -> None:
    """Let the old paths be imported."""
    sys.meta_path.append(_OldPaths())
