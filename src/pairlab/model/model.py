"""A fitted model, and what it can do."""

import copy
import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from pairlab.common.errors import PairlabError
from pairlab.common.progress import progress
from pairlab.io.limits import within
from pairlab.io.names import Names, as_file, read_names
from pairlab.io.pairs import read_pairs
from pairlab.io.table import key
from pairlab.io.vectors import Vectors
from pairlab.metrics.scores import as_scores
from pairlab.model import explanation, store
from pairlab.model.explanation import Explanation
from pairlab.model.items import Items, Rows, encoder_name
from pairlab.scoring import topk
from pairlab.scoring.ranks import encode_in_chunks
from pairlab.scoring.scorer import Scorer

PAIRS = 4096  # Scored at once.


class Model(store.Parts):
    """Scores pairs of texts or ids. Lower is more related.

    Wherever items are wanted, give one, a list, or the path of a file with one a line.
    ``vectors`` gives new ids theirs: a path, a DataFrame, a dict, or a tuple ``(ids, matrix)``.
    In a crossmodal model it serves the sources, and ``target_vectors`` the targets.
    """

    def __repr__(self) -> str:
        kind = f"texts by {self.sources.encoder}" if self.sources.encoder else "ids"
        return f"<Model: {self.task}, {self.quality.head}, {len(self.items):,} {kind}>"

    @property
    def items(self) -> list[str]:
        """The default candidates: every item of the training file, or of its second table."""
        return self.targets.known.ids

    def save(self, path: str | os.PathLike[str], force: bool = False) -> None:
        """Write the model as a folder. Only ``force`` replaces another model, and in one step."""
        store.save(self, Path(path), force)

    def score(
        self,
        pairs: Any,
        targets: Any = None,
        *,
        vectors: Any = None,
        target_vectors: Any = None,
        source: str | None = None,
        target: str | None = None,
        header: bool | None = None,
    ) -> pd.DataFrame:
        """``source, target, score, reverse_score, probability``: a row for each pair, in order.

        ``pairs`` is a path, a DataFrame or a list of pairs; with ``targets``, it is the sources.
        """
        if targets is None:
            table = read_pairs(pairs, source, target, header=header, known=self.sources.index)
            first, second = table.sources, table.targets
        else:
            first, second = read_names(pairs, "source"), read_names(targets, "target")
            if len(first.names) != len(second.names):
                sizes = f"{len(first.names)} sources and {len(second.names)} targets"
                raise PairlabError(f"There are {sizes}; `score` takes them in pairs")
        x, y = self._find(first, second, vectors, target_vectors)
        rows = np.arange(len(x))
        forward = reverse = self._exact(x, y, rows, rows)
        if self.sources is not self.targets:
            reverse = np.full(len(x), np.nan)
        elif not self.scorer.symmetric:
            reverse = self._exact(y, x, rows, rows)
        names = {"source": first.names, "target": second.names}
        scores = {"score": forward, "reverse_score": reverse}
        return pd.DataFrame(names | scores | {"probability": self.calibration(forward)})

    def rank(
        self,
        queries: Any,
        candidates: Any = None,
        top: int = 10,
        *,
        vectors: Any = None,
        target_vectors: Any = None,
    ) -> pd.DataFrame:
        """``source, rank, target, score``: each query's ``top`` best candidates.

        The default candidates are :attr:`items`, less the query itself.
        """
        if not isinstance(top, int | np.integer) or top < 1:
            raise PairlabError(f"top is {top!r}; it must be a whole number of at least 1")
        asked = read_names(as_file(queries), "source")
        offered = (
            None if candidates is None else _distinct(read_names(as_file(candidates), "candidate"))
        )
        names = offered.names if offered else self.items
        within("rows of a ranking", len(asked.names) * min(top, len(names)), "rank")
        x, y = self._find(asked, offered, vectors, target_vectors)
        own = np.full(len(x), -1)
        if not offered and self.sources is self.targets:
            own = np.array([self.sources.index.get(key(name), -1) for name in asked.names])
        found = self._search(x, y, min(top + 1, len(y)))
        query, target = np.repeat(np.arange(len(x)), found.shape[1]), found.ravel()
        query, target = query[other := target != own[query]], target[other]
        scores = self._exact(x, y, query, target)
        order = np.lexsort((target, scores, query))
        ranks = 1 + np.arange(len(query)) - np.searchsorted(query, query)
        kept = order[ranks <= top]
        return pd.DataFrame(
            {
                "source": np.array(asked.names, object)[query[kept]],
                "rank": ranks[ranks <= top],
                "target": np.array(names, object)[target[kept]],
                "score": scores[kept],
            }
        )

    def explain(
        self, source: Any, target: Any, *, vectors: Any = None, target_vectors: Any = None
    ) -> Explanation:
        """Both directions of one pair, their gap, the curvature, and the nearest training pairs."""
        first, second = read_names(source, "source"), read_names(target, "target")
        if len(first.names) + len(second.names) > 2:
            raise PairlabError("`explain` takes one source and one target")
        x, y = (rows[:].double() for rows in self._find(first, second, vectors, target_vectors))
        scorer, facts = self._double, {}
        score = float(as_scores(scorer(x, y)))
        if self.sources is self.targets:
            back = score if scorer.symmetric else float(scorer(y, x))
            facts = explanation.curvature(scorer, x, y)
            facts |= {"reverse_score": back, "gap": score - back}
            facts["reverse_probability"] = float(self.calibration(np.array(back)))
        items = self.targets.everything()
        parts = (items[start : start + PAIRS].double() for start in range(0, len(items), PAIRS))
        rivals = torch.cat([scorer.matrix(x, part)[0] for part in parts]).numpy()
        named = (first.names * (self.sources is self.targets)) + second.names
        known = [row for name in named if (row := self.targets.index.get(key(name))) is not None]
        rivals = np.delete(rivals, np.array(known, int))
        return Explanation(
            first.names[0],
            second.names[0],
            score,
            float(self.calibration(np.array(score))),
            float(1 + (rivals < score).sum() + (rivals == score).sum() / 2),
            len(rivals) + 1,
            explanation.nearest((self.sources, self.targets), self.pairs, x, y),
            **facts,
        )

    def query_vectors(self, queries: Any, *, vectors: Any = None) -> np.ndarray:
        """Float32 ``(n, w)``. The largest inner product with a candidate's is the best score."""
        x = self.sources.find(read_names(as_file(queries), "source"), self.sources.read(vectors))
        return -self._export(self.scorer.encode_source, x)

    def candidate_vectors(self, candidates: Any = None, *, vectors: Any = None) -> np.ndarray:
        """Float32 ``(m, w)`` for an inner-product index; by default, those of :attr:`items`."""
        names = read_names(self.items if candidates is None else as_file(candidates), "candidate")
        y = self.targets.find(names, self.targets.read(vectors))
        return self._export(self.scorer.encode_target, y)

    def _export(self, encode: Any, rows: Rows) -> np.ndarray:
        if not self.scorer.factorised:
            raise PairlabError(
                f"The score of the head '{self.quality.head}' is no inner product, so it has no "
                "vectors to export. Use `rank`, or fit another head"
            )
        return encode_in_chunks(lambda part: encode(rows[part]), len(rows)).numpy()

    def _find(
        self, first: Names, second: Names | None, vectors: Any, target_vectors: Any
    ) -> tuple[Rows, Rows]:
        given: Vectors | None = self.sources.read(vectors)
        x = self.sources.find(first, given)
        if self.sources is not self.targets or target_vectors is not None:
            given = self.targets.read(target_vectors)
        if second is None and given is None:
            return x, self.targets.everything()
        return x, self.targets.find(second or Names(self.items, str), given)

    def _search(self, x: Rows, y: Rows, k: int) -> np.ndarray:
        """The positions ``(n, k)`` in y of the best candidates, which are encoded as they come."""
        scorer, step = self.scorer, 64 * topk.QUERIES

        def blocks() -> Iterator[Tensor]:
            for start in range(0, len(y), topk.CANDIDATES):
                block = y[start : start + topk.CANDIDATES]
                yield as_scores(scorer.encode_target(block), "encoded candidates")
                bar.update(len(block))

        found = []
        with progress("Ranking", len(y) * -(-len(x) // step), unit="candidate") as bar:
            for start in range(0, len(x), step):
                queries = as_scores(
                    scorer.encode_source(x[start : start + step]), "encoded queries"
                )
                found.append(topk.top_k(scorer.order, queries, blocks(), k)[1])
        return torch.cat(found).numpy()

    @cached_property
    def _double(self) -> Scorer:
        return copy.deepcopy(self.scorer).double()

    def _exact(self, x: Rows, y: Rows, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Scores in float64, so that a pair's score does not depend on what it is scored with."""
        scorer, scores = self._double, np.empty(len(sources))
        with progress("Scoring", len(scores), unit="pair") as bar:
            for start in range(0, len(scores), PAIRS):
                part, encoded = slice(start, start + PAIRS), []
                sides = (scorer.encode_source, x, sources), (scorer.encode_target, y, targets)
                for encode, rows, picked in sides:
                    distinct, position = np.unique(picked[part], return_inverse=True)
                    encoded.append(encode(rows[distinct].double())[position])
                scores[part] = as_scores(scorer.combine(*encoded)).numpy()
                bar.update(len(position))
        return scores


def load(path: str | os.PathLike[str], encoder: str | None = None) -> Model:
    """Open a saved model. ``encoder`` says where its text encoder is now, if that has moved."""
    model = Model(**vars(store.load(Path(path))))
    if encoder:
        texts: list[Items] = [side for side in (model.sources, model.targets) if side.encoder]
        if not texts:
            raise PairlabError("This model's items are ids, so it takes --vectors, not --encoder")
        for side in texts:
            side.encoder = encoder_name(encoder)
    return model


def _distinct(found: Names) -> Names:
    """Each candidate once, in order."""
    first: dict[str, int] = {}
    for row, name in enumerate(found.names):
        first.setdefault(key(name), row)
    rows = list(first.values())
    return Names([found.names[row] for row in rows], lambda row: found.at(rows[row]))
