"""Ordered pairs: is the true target ranked first, and the true direction preferred?"""

import copy
import os
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from pairlab import metrics
from pairlab.common.errors import PairlabError
from pairlab.common.messages import count
from pairlab.data.pairs import PairData
from pairlab.fitting.directed_data import from_obo, from_table
from pairlab.fitting.options import Options
from pairlab.fitting.problem import Measured, Problem
from pairlab.io.pairs import read_pairs
from pairlab.io.table import suffix_of
from pairlab.metrics.roc import FewNegatives, pauc
from pairlab.model.items import Items
from pairlab.scoring.scorer import Mix, Scorer
from pairlab.tasks.directed.evaluate import Evaluation, ranking_metrics

QUERIES = {"val": 2000, "test": 4000}  # The most pairs that are ranked.
RANDOM_TARGETS = "as many pairs with a random target"
LABELLED = 10  # The fewest unrelated pairs in a split that are worth calibrating on.


class Directed(Problem):
    """Each held-out pair's target is ranked among all items, less the source's other targets."""

    task, metric = "directed", "mrr"
    dataset: PairData

    def __init__(self, tables: Sequence[Any], options: Options) -> None:
        if len(tables) != 1:
            raise PairlabError("Directed pairs come in one table. Two need --task crossmodal")
        (table,) = tables
        aliases: dict[str, int] = {}
        by_id, columns = options.vectors is not None, {}
        if isinstance(table, str | os.PathLike) and suffix_of(Path(table)) == ".obo":
            data, names, unseen, aliases = from_obo(Path(table), options.seed, by_id)
        else:
            pairs = read_pairs(table, options.reading, by_id=by_id)
            columns = pairs.columns
            data, names, unseen = from_table(pairs, options.seed)
        self.sources = self.targets = Items.of(
            names, options.text_encoder(), options.vectors, options.reading
        )
        self.sources.columns = columns
        self.sources.aliases, self.max_fpr = aliases, options.max_fpr
        self.dataset = replace(data, features=self.sources.known.matrix)
        self.pairs, self.size = data.train.pairs, len(data.train.pairs)
        tested = count(min(len(data.test.pairs), QUERIES["test"]), "held-out pair")
        if unseen:
            tested += " of unseen sources"
        self.title = f"Test on {tested}, each ranked among {count(len(names.names), 'item')}"
        labelled = (split.unrelated for split in (data.val, data.test))
        self.balanced = any(pairs is None or len(pairs) < LABELLED for pairs in labelled)
        self.against = RANDOM_TARGETS if self.balanced else "pairs labelled 0"

    def measure(self, scorer: Scorer, split: str, mixes: Sequence[Mix]) -> list[Measured]:
        results = []
        for mix, ranks in zip(mixes, self._evaluation(scorer, split).ranks(mixes), strict=True):
            found = ranking_metrics(ranks)
            if split == "test":
                found |= self._direction_and_auc(scorer.mixed(mix))
            results.append(Measured(found, ranks.reciprocal().numpy()))
        return results

    def held_out(self, scorer: Scorer, split: str) -> tuple[np.ndarray, np.ndarray]:
        if self.balanced:
            pos, neg = self._evaluation(scorer, split).against_random()
        else:
            whole = Evaluation(scorer, self.dataset, getattr(self.dataset, split))
            pos, neg = whole.against_labelled()
        return pos.numpy(), neg.numpy()

    def against_random(self) -> "Directed":
        """This problem, with random targets as its unrelated pairs even where some are labelled."""
        problem = copy.copy(self)
        problem.balanced, problem.against = True, RANDOM_TARGETS
        return problem

    def _direction_and_auc(self, scorer: Scorer) -> dict[str, float]:
        found = self._evaluation(scorer, "test").direction()
        if self.max_fpr or not self.balanced:
            pos, neg = map(torch.from_numpy, self.held_out(scorer, "test"))
            found["auc"] = metrics.auc(pos, neg)
        if self.max_fpr:
            with warnings.catch_warnings(action="ignore", category=FewNegatives):
                found["pauc"] = pauc(pos, neg, (0.0, self.max_fpr))
        return found

    def _evaluation(self, scorer: Scorer, split: str) -> Evaluation:
        return Evaluation(scorer, self.dataset, getattr(self.dataset, split), QUERIES[split])
