"""``score`` and ``rank``: what the Scorer says alone, without a judge."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pairlab.common.arguments import check_top
from pairlab.common.errors import PairlabError
from pairlab.io import Columns, Names, Reading, key, read_names, read_pairs, within
from pairlab.scoring.known_items import Found
from pairlab.scoring.search import best_targets

if TYPE_CHECKING:
    from pairlab.model.model import Model

GivenVectors = tuple[Any, Any]
"""The arguments ``vectors`` and ``target_vectors``."""


def score(
    model: "Model", pairs: Any, targets: Any, vectors: GivenVectors, reading: Reading
) -> pd.DataFrame:
    """See :meth:`pairlab.Model.score`."""
    first, second = _ends(model, pairs, targets, reading)
    x, y = find(model, first, second, vectors, reading)
    ids = np.c_[x.ids, y.ids]
    forward = reverse = model.exact.over(x.encoder, y.encoder).pairs(ids).numpy()
    if model.two_tables:
        reverse = np.full(len(ids), np.nan)
    elif not model.scorer.symmetric:
        reverse = model.exact.over(y.encoder, x.encoder).pairs(ids[:, ::-1]).numpy()
    names = {"source": first.names, "target": second.names}
    scores = {"score": forward, "reverse_score": reverse}
    return pd.DataFrame(names | scores | {"probability": model.calibration(forward)})


def rank(
    model: "Model",
    queries: Any,
    candidates: Any,
    top: int,
    vectors: GivenVectors,
    reading: Reading,
) -> pd.DataFrame:
    """See :meth:`pairlab.Model.rank`. The best are found in float32, and scored in float64."""
    check_top(top)
    asked, offered = model.sources.names(queries, "source", reading), None
    if candidates is not None:
        offered = _distinct(model.targets.names(candidates, "candidate", reading))
    names = offered.names if offered else model.targets.known.ids
    within("rows of a ranking", len(asked.names) * min(top, len(names)), "rank")
    x, y = find(model, asked, offered, vectors, reading)

    own = np.full(len(x.ids), -1)
    if not offered and not model.two_tables:
        own = np.array([model.sources.index.get(key(name), -1) for name in asked.names])
    found = best_targets(model.scorer.over(x.encoder, y.encoder), x.ids, y.ids, top + 1)
    query, target = np.repeat(np.arange(len(found)), found.shape[1]), found.ravel()
    is_other = target != own[query]
    query, target = query[is_other], target[is_other]

    scores = (
        model.exact.over(x.encoder, y.encoder).pairs(np.c_[x.ids[query], y.ids[target]]).numpy()
    )
    ranks = 1 + np.arange(len(query)) - np.searchsorted(query, query)
    kept = np.lexsort((target, scores, query))[ranks <= top]
    return pd.DataFrame(
        {
            "source": np.array(asked.names, object)[query[kept]],
            "rank": ranks[ranks <= top],
            "target": np.array(names, object)[target[kept]],
            "score": scores[kept],
        }
    )


def find(
    model: "Model", sources: Names, targets: Names | None, vectors: GivenVectors, reading: Reading
) -> tuple[Found, Found]:
    """The vectors of some sources, and of some targets or else of all the known ones."""
    given = model.sources.read(vectors[0], reading)
    x = model.sources.find(sources, given)
    if model.two_tables or vectors[1] is not None:
        given = model.targets.read(vectors[1], reading)
    if targets is None and given is None:
        return x, model.targets.everything()
    return x, model.targets.find(targets or Names(model.targets.known.ids, str), given)


def _ends(model: "Model", pairs: Any, targets: Any, reading: Reading) -> tuple[Names, Names]:
    """The sources and the targets of a table of pairs, or of two aligned lists."""
    if targets is None:
        by_id, known = model.sources.by_id or model.targets.by_id, model.sources.index
        table = read_pairs(pairs, reading, by_id=by_id, known=known, fitted=_fitted_ends(model))
        return table.sources, table.targets
    first = read_names(pairs, "source", reading, by_id=model.sources.by_id)
    second = read_names(targets, "target", reading, by_id=model.targets.by_id)
    if len(first.names) != len(second.names):
        sizes = f"{len(first.names)} sources and {len(second.names)} targets"
        raise PairlabError(f"There are {sizes}; `score` takes them in pairs")
    return first, second


def _fitted_ends(model: "Model") -> Columns:
    """What the sources' and the targets' columns were called in training."""
    if not model.two_tables:
        return model.sources.columns
    first, second = (
        side.columns.get("text") or side.columns.get("id") or [] for side in model.sides
    )
    return {"source": first, "target": second} if first != second else {}


def _distinct(found: Names) -> Names:
    """Each candidate once, in order."""
    if len(set(map(key, found.names))) == len(found.names):
        return found
    first: dict[str, int] = {}
    for row, name in enumerate(found.names):
        first.setdefault(key(name), row)
    rows = list(first.values())
    return Names([found.names[row] for row in rows], lambda row: found.at(rows[row]))
