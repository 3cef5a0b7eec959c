"""Boosted trees, fitted by scikit-learn and kept as plain arrays, which need no pickle."""

from dataclasses import dataclass
from typing import Self

import numpy as np

NODE = np.dtype(
    [
        ("signal", np.int32),  # −1 in a leaf.
        ("threshold", np.float32),
        ("missing_goes_left", np.bool_),
        ("left", np.int32),
        ("right", np.int32),
        ("value", np.float32),
    ]
)
LEAVES = 16
MOST_NODES = 2 * LEAVES - 1


@dataclass(frozen=True, eq=False)
class Trees:
    """``nodes`` is ``(trees, MOST_NODES)``. A node comes before its children."""

    nodes: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray, labels: np.ndarray, rounds: int, seed: int) -> Self:
        """From ``(signals, pairs)`` values, which may be NaN, and labels of 0 or 1."""
        from sklearn.ensemble import HistGradientBoostingClassifier

        used = np.flatnonzero(~np.isnan(values).all(1))
        rarer = min(labels.sum(), len(labels) - labels.sum())
        fitted = HistGradientBoostingClassifier(
            max_iter=rounds,
            learning_rate=0.1,
            max_leaf_nodes=LEAVES,
            min_samples_leaf=int(np.clip(rarer // 8, 1, 20)),
            max_features=0.2,
            max_bins=63,
            l2_regularization=1.0,
            early_stopping=False,
            random_state=seed,
        ).fit(values[used].T, labels)
        nodes = np.zeros((rounds, MOST_NODES), NODE)
        nodes["signal"] = -1
        # scikit-learn has no public view of these trees. A test compares the two predictions.
        for tree, (predictor,) in zip(nodes, fitted._predictors, strict=True):
            found, tree = predictor.nodes, tree[: len(predictor.nodes)]
            tree["signal"] = np.where(found["is_leaf"], -1, used[found["feature_idx"]])
            tree["threshold"] = _rounded_down(found["num_threshold"])
            tree["missing_goes_left"] = found["missing_go_to_left"]
            for name in ("left", "right", "value"):
                tree[name] = found[name]
        nodes[0]["value"] += fitted._baseline_prediction.item()
        return cls(nodes)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """The log-odds of each pair, from float32 ``(signals, pairs)``."""
        total = np.zeros(values.shape[1])
        everyone = np.ones(len(total), bool)
        for tree in self.nodes:
            # Whole columns of booleans are many times faster than a walk for each pair.
            reaches, leaves = {0: everyone}, np.zeros(len(total), np.uint8)
            for number, (signal, cut, missing_left, left, right, _) in enumerate(tree.tolist()):
                if (here := reaches.pop(number, None)) is None:
                    break
                if signal < 0:
                    leaves += here.view(np.uint8) * np.uint8(number)
                    continue
                goes_left = ~(values[signal] > cut) if missing_left else values[signal] <= cut
                reaches[left] = here & goes_left
                reaches[right] = here ^ reaches[left]
            total += tree["value"].take(leaves)
        return total


def _rounded_down(thresholds: np.ndarray) -> np.ndarray:
    """In float32, with every float32 value still on its side."""
    rounded = thresholds.astype(np.float32)
    return np.where(rounded > thresholds, np.nextafter(rounded, -np.inf), rounded)
