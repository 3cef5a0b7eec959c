"""Metrics of related against unrelated pairs."""

import numpy as np
from torch import Tensor

from pairlab.metrics.scores import as_scores


def auc(pos: Tensor, neg: Tensor) -> float:
    """P[related score < unrelated score] over all of ``pos`` × ``neg``. A tie counts one half."""
    related = np.sort(as_scores(pos, "related scores").cpu().numpy(), axis=None)
    unrelated = np.sort(as_scores(neg, "unrelated scores").cpu().numpy(), axis=None)
    ahead = sum(int(np.searchsorted(unrelated, related, side).sum()) for side in ("left", "right"))
    return 1 - ahead / (2 * related.size * unrelated.size)
