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
from torch import Tensor

from pairlab import metrics
from pairlab.common.errors import PairlabError
from pairlab.common.messages import count
from pairlab.data.pairs import PairData
from pairlab.fitting.directed_data import from_obo, from_table
from pairlab.fitting.problem import Measured, Options, Problem
from pairlab.heads import Cosine
from pairlab.io.pairs import read_pairs
from pairlab.io.table import suffix_of
from pairlab.metrics.roc import FewNegatives, pauc
from pairlab.model.items import Items
from pairlab.scoring.ranks import encode_in_chunks
from pairlab.scoring.scorer import Mix, Scorer
from pairlab.tasks.directed.evaluate import fixed_sample

QUERIES = {"val": 2000, "test": 4000}  # The most pairs that are ranked.
BLOCK = 1 << 23  # Scores held at once.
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
        if isinstance(table, str | os.PathLike) and suffix_of(Path(table)) == ".obo":
            by_id = options.vectors is not None
            data, names, unseen, aliases = from_obo(Path(table), options.seed, by_id)
        else:
            pairs = read_pairs(table, options.source, options.target, options.label, options.header)
            data, names, unseen = from_table(pairs, options.seed)
        self.sources = self.targets = Items.of(names, options.encoder, options.vectors)
        self.sources.aliases, self.max_fpr = aliases, options.max_fpr
        self.dataset = replace(data, features=self.sources.known.matrix)
        self.features = torch.from_numpy(self.sources.known.matrix)
        self.pairs, self.size = data.train.pairs, len(data.train.pairs)
        tested = count(min(len(data.test.pairs), QUERIES["test"]), "held-out pair")
        self.title = (
            f"Test on {tested}{' of unseen sources' * unseen}, "
            f"each ranked among {count(len(names.names), 'item')}"
        )
        labelled = (split.unrelated for split in (data.val, data.test))
        self.balanced = any(pairs is None or len(pairs) < LABELLED for pairs in labelled)
        self.against = "as many pairs with a random target" if self.balanced else "pairs labelled 0"

    def measure(self, scorer: Scorer, split: str, mixes: Sequence[Mix]) -> list[Measured]:
        pairs = fixed_sample(getattr(self.dataset, split).pairs, QUERIES[split])
        one_way = pairs[~self.dataset.known.contains(pairs[:, 1], pairs[:, 0])]
        results = []
        for mix, ranks in zip(mixes, self._ranks(scorer, pairs, mixes), strict=True):
            found = {"mrr": metrics.mrr(ranks), "hits_at_10": metrics.hits_at(ranks, 10)}
            if split == "test":
                exact = copy.deepcopy(scorer.mixed(mix)).double()
                if len(one_way):
                    both = (self._scores(exact, way) for way in (one_way, one_way[:, ::-1]))
                    found["d_acc"] = metrics.d_acc(*both)
                if self.max_fpr or not self.balanced:
                    pos, neg = map(torch.from_numpy, self.held_out(exact, split))
                    found["auc"] = metrics.auc(pos, neg)
                if self.max_fpr:
                    with warnings.catch_warnings(action="ignore", category=FewNegatives):
                        found["pauc"] = pauc(pos, neg, (0.0, self.max_fpr))
            results.append(Measured(found, ranks.reciprocal().numpy()))
        return results

    def held_out(self, scorer: Scorer, split: str) -> tuple[np.ndarray, np.ndarray]:
        part, scorer = getattr(self.dataset, split), copy.deepcopy(scorer).double()
        if not self.balanced:
            return self._scores(scorer, part.pairs).numpy(), self._scores(
                scorer, part.unrelated
            ).numpy()
        pairs = fixed_sample(part.pairs, 500)
        pool = fixed_sample(part.pool, 500)
        scores = scorer.matrix(self.features[pairs[:, 0]].double(), self.features[pool].double())
        unrelated = np.ones(scores.shape, bool)
        unrelated[self.dataset.known.not_negatives(pairs[:, 0], pool)] = False
        if not unrelated.any():
            raise PairlabError("Every held-out source is related to every item: add more items")
        related = self._scores(scorer, fixed_sample(part.pairs, QUERIES[split]))
        return related.numpy(), scores.numpy()[unrelated]

    def _scores(self, scorer: Scorer, pairs: np.ndarray) -> Tensor:
        parts = torch.from_numpy(pairs.copy()).split(4096)
        return torch.cat([scorer(*self.features[part.T].double()) for part in parts])

    def _ranks(self, scorer: Scorer, pairs: np.ndarray, mixes: Sequence[Mix]) -> Tensor:
        """Filtered ranks ``(mixes, n)``. The head and the cosine score each block once."""
        features, cosine = self.features, Cosine(self.sources.dim)
        everything, mixed = np.arange(len(features)), any(mix.cosine for mix in mixes)
        targets = encode_in_chunks(lambda r: scorer.encode_target(features[r]), len(features))
        plain = cosine.encode_target(features) if mixed else None
        ranks = []
        for part in torch.from_numpy(pairs).split(max(16, BLOCK // len(features))):
            x, true = features[part[:, 0]], part[:, 1:]
            own = scorer.order(scorer.encode_source(x), targets)
            other = own if plain is None else cosine.combine_all(cosine.encode_source(x), plain)
            excluded = self.dataset.known.not_negatives(part[:, 0].numpy(), everything)
            scores, found = torch.empty_like(own), []
            for mix in mixes:
                torch.mul(own, mix.head, out=scores).add_(other, alpha=mix.cosine)
                pos = metrics.scores.as_scores(scores.gather(1, true)[:, 0])
                scores[excluded] = torch.inf
                found.append(1 + metrics.ranks.count_ahead_(scores, pos))
            ranks.append(torch.stack(found))
        return torch.cat(ranks, 1)
