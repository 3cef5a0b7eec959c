"""The Open Graph Benchmark's evaluator and split files, without prompts, network or pickles."""

import sys
from functools import cache
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import numpy as np
import torch
from torch import Tensor

HITS = (1, 3, 10)


@cache
def evaluator() -> Any:
    """``ogb``'s own evaluator for OGBL-Citation2."""
    # `import ogb` checks its version online, unless the module `outdated` fails to import.
    sys.modules.setdefault("outdated", None)  # type: ignore[arg-type]
    from ogb.linkproppred.evaluate import Evaluator

    return Evaluator("ogbl-citation2")


def evaluate_with_ogb(scores: Tensor) -> dict[str, float]:
    """MRR and Hits@K of column 0 in ``scores`` ``(n, 1 + k)``.

    The scores must be finite, since the evaluator gives NaN rank 1.
    """
    parts = [
        evaluator().eval({"y_pred_pos": -block[:, 0], "y_pred_neg": -block[:, 1:]})
        for block in scores.split(1024)
    ]
    names = {"mrr": "mrr_list"} | {f"hits_at_{k}": f"hits@{k}_list" for k in HITS}
    return {
        ours: float(torch.cat([part[theirs] for part in parts]).double().mean())
        for ours, theirs in names.items()
    }


def load_split(path: Path) -> dict[str, np.ndarray]:
    """A split file: a dict of NumPy arrays. Anything else in the pickle is refused."""
    rebuild = np.empty(0).__reduce__()[0]
    allowed: list[Any] = [
        (rebuild, "numpy.core.multiarray._reconstruct"),
        (rebuild, "numpy._core.multiarray._reconstruct"),
        np.ndarray,
        np.dtype,
        *(type(np.dtype(kind)) for kind in (np.int32, np.int64)),
    ]
    try:
        with torch.serialization.safe_globals(allowed):
            split = torch.load(path, weights_only=True)
    except (UnpicklingError, RuntimeError) as error:
        raise ValueError(f"{path.name} is damaged, or holds more than integer arrays") from error
    return {name: np.asarray(array) for name, array in split.items()}
