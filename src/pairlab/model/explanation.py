"""Why a model scores one pair as it does."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from pairlab import diagnostics, placing
from pairlab.common.messages import aligned
from pairlab.heads import Bregman
from pairlab.io import key
from pairlab.metrics import filtered_ranks
from pairlab.placing import Placement, Placer
from pairlab.scoring.known_items import Found
from pairlab.scoring.scorer import Scorer

if TYPE_CHECKING:
    from pairlab.model.model import Model


class Neighbour(NamedTuple):
    """A training pair, and the mean cosine between its two items and the explained ones."""

    source: str
    target: str
    similarity: float


@dataclass(frozen=True)
class Explanation:
    """Print it, or read its fields. What does not apply to the model is ``None``.

    ``gap`` is ``score`` − ``reverse_score``. A Bregman head splits it into ``gap_roles`` and
    ``gap_curvature``, and gives tr ∇²φ at each item as a target. ``placement`` is the evidence on
    which ``place`` would put the source under the target.
    """

    source: str
    target: str
    score: float
    probability: float
    rank: float
    candidates: int
    nearest: list[Neighbour]
    reverse_score: float | None = None
    reverse_probability: float | None = None
    gap: float | None = None
    gap_roles: float | None = None
    gap_curvature: float | None = None
    source_curvature: float | None = None
    target_curvature: float | None = None
    placement: Placement | None = None

    def __str__(self) -> str:
        forward, back = f"{self.source} → {self.target}", f"{self.target} → {self.source}"
        rows = [
            ["", "score", "probability"],
            [forward, f"{self.score:.4f}", f"{self.probability:.3f}"],
        ]
        facts = [["rank", f"{self.rank:g} of {self.candidates:,} candidate targets"]]
        if self.gap is not None:
            rows.append([back, f"{self.reverse_score:.4f}", f"{self.reverse_probability:.3f}"])
            verdict = f"{self.gap:+.4g}: prefers {forward if self.gap < 0 else back}"
            facts.append(["gap", verdict if self.gap else "0: no direction"])
        if self.gap_roles is None:
            facts.append(["curvature", "none: only a Bregman head has a potential"])
        else:
            parts = (
                f"{self.gap_roles:+.4g} from the roles, {self.gap_curvature:+.4g} from curvature"
            )
            traces = f"{self.source_curvature:.4g} at the source, {self.target_curvature:.4g}"
            facts += [["", parts], ["curvature", f"{traces} at the target"]]
        near = [[f"{n.source} → {n.target}", f"{n.similarity:.3f}"] for n in self.nearest]
        tables = [aligned(rows), aligned(facts, left=(0, 1))]
        if self.placement:
            tables.append(str(self.placement))
        return "\n\n".join([*tables, aligned([["nearest training pairs", "similarity"], *near])])

    __repr__ = __str__


def explain(model: "Model", source: str, target: str, x: Found, y: Found) -> Explanation:
    """Explain one pair, whose items are x and y."""
    forward = model.exact.over(x.encoder, y.encoder)
    score = float(forward.pairs(np.c_[x.ids, y.ids]))
    facts: dict[str, Any] = {}
    if not model.two_tables:
        backward = model.exact.over(y.encoder, x.encoder)
        back = score if model.scorer.symmetric else float(backward.pairs(np.c_[y.ids, x.ids]))
        facts = curvature(forward, x.ids, y.ids) | {"reverse_score": back, "gap": score - back}
        facts["reverse_probability"] = float(model.calibration(np.array(back)))
    if isinstance(model.judge, Placer):
        facts["placement"] = placing.explain(model.judge, source, target, x)
    named = [target] if model.two_tables else [source, target]
    known = [row for name in named if (row := model.targets.index.get(key(name))) is not None]
    others = np.delete(model.targets.everything().ids, np.array(known, int))
    candidates = np.r_[y.ids, others]
    scores = forward.pairs(np.c_[x.ids.repeat(len(candidates)), candidates])
    return Explanation(
        source,
        target,
        score,
        float(model.calibration(np.array(score))),
        float(filtered_ranks(scores[None], torch.tensor([0]))),
        len(candidates),
        nearest(model, x.encoder(x.ids), y.encoder(y.ids)),
        **facts,
    )


def curvature(scorer: Scorer, source: np.ndarray, target: np.ndarray) -> dict[str, float]:
    """The Bregman fields of an :class:`Explanation`, for one id of each side."""
    if not isinstance(head := scorer.head, Bregman):
        return {}
    x, y = scorer.source(source), scorer.target(target)
    roles, bend = diagnostics.gap_parts(head, x, y)
    return {
        "gap_roles": float(roles) * scorer.mix.head,
        "gap_curvature": float(bend) * scorer.mix.head,
        "source_curvature": float(diagnostics.hessian_trace(head, x)),
        "target_curvature": float(diagnostics.hessian_trace(head, y)),
    }


def nearest(model: "Model", x: Tensor, y: Tensor, most: int = 5) -> list[Neighbour]:
    """The training pairs whose source and target are most like x and y, ``(1, dim)``."""
    sides, pairs = (model.sources, model.targets), model.pairs
    similarity = torch.zeros(len(pairs))
    for items, vector, rows in zip(sides, (x, y), pairs.T, strict=True):
        parts = torch.from_numpy(items.known.matrix).split(8192)
        unit = normalize(vector.float())[0]
        similarity += torch.cat([normalize(part) @ unit for part in parts])[rows.copy()] / 2
    best = similarity.argsort(descending=True, stable=True)[:most].tolist()
    sources, targets = (items.known.ids for items in sides)
    if isinstance(model.judge, Placer) and model.sources.encoder:
        sources = targets = model.judge.names
    return [
        Neighbour(sources[pairs[i, 0]], targets[pairs[i, 1]], float(similarity[i])) for i in best
    ]
