"""Tasks in which two items are related when their labels are equal."""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, log
from pairlab.data.dataset import Dataset, Naming
from pairlab.data.splits import SPLITS, complete_splits, labels_are_small
from pairlab.encoders import View, Views
from pairlab.encoders.spec import make_encoder
from pairlab.fitting.options import Options
from pairlab.fitting.problem import Measured, Problem
from pairlab.io import Labelled, Names, key
from pairlab.metrics import rank1
from pairlab.metrics.influence import area_and_influence
from pairlab.scoring.all_pairs import AllPairs, across, by_kind
from pairlab.scoring.known_items import Items
from pairlab.scoring.scorer import Mix, Scorer

MEASURED = {"train": 600, "val": 600, "test": 1500}  # Rows of a side; all their pairs are scored.


class Side(NamedTuple):
    """Arrays with an entry for each row of a table, less its repeats."""

    items: Items
    item: np.ndarray
    label: np.ndarray
    group: np.ndarray
    """Rows of one group stay in one split. Groups are numbered at random."""
    split: np.ndarray

    def rows(self, split: str, below: float = np.inf) -> np.ndarray:
        """The rows of a split whose group is below a number."""
        return np.flatnonzero((self.split == SPLITS.index(split)) & (self.group < below))

    def naming(self, rows: np.ndarray) -> Naming:
        """What a model of a data set with these rows, in this order, calls them."""
        known, place = self.items.known, {item: at for at, item in enumerate(self.item[rows])}
        aliases = {name: place[item] for name, item in self.items.aliases.items() if item in place}
        names = [known.ids[item] for item in self.item[rows]]
        return Naming(
            names,
            known.columns,
            self.items.encoder,
            {"aliases": aliases, "columns": self.items.columns},
        )

    def features(self, rows: np.ndarray | slice) -> np.ndarray:
        """The vectors of some rows."""
        return self.items.known.matrix[self.item[rows]]

    def views(self, rows: np.ndarray | slice) -> Views:
        """What the encoder read of some rows."""
        items = self.item[rows]
        return tuple(View(encoder, [read[i] for i in items]) for encoder, read in self.items.views)


class ByLabel(Problem):
    """One table matched with itself, or two with each other. All held-out pairs are scored."""

    balanced, against = True, "as many pairs that do not match"

    def __init__(self, tables: list[Labelled], labels: list[list[str]], options: Options) -> None:
        self.max_fpr, self.metric = options.max_fpr, "pauc" if options.max_fpr else "auc"
        self.label_names, codes = np.unique(
            np.array([*chain(*labels)], object), return_inverse=True
        )
        coded = np.split(codes, [len(labels[0])])
        read = [_distinct(table, code, options) for table, code in zip(tables, coded, strict=False)]
        self.sources, self.targets = read[0][0], read[-1][0]
        counts = [np.bincount(side[2], minlength=len(self.label_names)) for side in read]
        shared = counts[0][counts[0] > 1] if len(read) == 1 else np.minimum(*counts)
        if not (shared := shared[shared > 0]).size or len(self.label_names) < 2:
            why = "all rows have one label" if len(self.label_names) < 2 else self.no_match
            raise PairlabError(f"{' and '.join(t.name for t in tables)}: {why}")
        self.by_label = len(shared) >= 6 and labels_are_small(shared)
        self._split(tables, read, options.seed)
        x, y = self.sides[0], self.sides[-1]
        self.pairs, self.size = self._mates(x, y), len(x.rows("train"))
        sizes = [len(rows) for rows in self.sample("test")][: len(tables)]
        self.title = f"Test on all pairs of {' × '.join(f'{n:,}' for n in sizes)} held-out items"
        if self.by_label and shared.max() > 1 and tables[0].splits is None:
            self.title += " with unseen labels"

    no_match = (
        "no two rows share a label, as with ids or continuous values. Bin such values into classes"
    )

    def _split(self, tables: list[Labelled], read: list[tuple], seed: int) -> None:
        names, given = [], []
        for table, (_, _, label, kept) in zip(tables, read, strict=True):
            # Two views of one thing have one id, and must not be parted.
            ids = np.array(table.ids or table.items.names, object)[kept]
            names.append(label if self.by_label else ids)
            given.append(np.full(len(kept), -1) if table.splits is None else table.splits[kept])
        if len({table.splits is None for table in tables}) > 1:
            raise PairlabError("Give both tables a 'split' column, or neither")
        groups = np.unique(np.concatenate(names), return_inverse=True)[1]
        groups = np.random.default_rng(0).permutation(groups.max() + 1)[groups]
        stated = None if tables[0].splits is None else np.concatenate(given)
        for attempt in range(50):  # A small draw may lack one kind of pair.
            splits = complete_splits(
                stated, groups, seed + (attempt << 32), 2 if self.by_label else 4
            )
            parts = (np.split(array, [len(names[0])]) for array in (groups, splits))
            self.sides = [Side(*side[:3], *own) for side, *own in zip(read, *parts, strict=False)]
            lacking = [split for split in SPLITS if not all(k.any() for k in self._kinds(split))]
            if not lacking:
                return
        raise PairlabError(
            f"The {lacking[0]} split would lack a matching or a non-matching pair. "
            "It needs more rows: at least two labels, and a dozen rows that have a match"
        )

    def take_vectors(self) -> None:
        items = self.sources, self.targets
        self.sides = [
            side._replace(items=own) for side, own in zip(self.sides, items, strict=False)
        ]
        self.dataset = self._dataset()

    @abstractmethod
    def _dataset(self) -> Dataset:
        """The rows of ``sides``, as the task trains on them."""

    def sample(self, split: str, most: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """About ``most`` of a split's rows on each side, by whole groups."""
        most, x, y = most or MEASURED[split], self.sides[0], self.sides[-1]
        groups = [np.sort(side.group[side.rows(split)]) for side in (x, y)]
        below = min((found[most] + 1 for found in groups if len(found) > most), default=np.inf)
        return x.rows(split, below)[: 2 * most], y.rows(split, below)[: 2 * most]

    def _kinds(self, split: str) -> tuple[np.ndarray, np.ndarray]:
        """Which cells of a split's sample are related, and which unrelated."""
        (i, j), x, y = self.sample(split), self.sides[0], self.sides[-1]
        same = x.label[i, None] == y.label[j]
        usable = True if self.two_tables else x.item[i, None] != y.item[j]
        return same & usable, ~same & usable

    def _across(self, scorer: Scorer, split: str) -> tuple[torch.Tensor, torch.Tensor]:
        (i, j), x, y = self.sample(split), self.sides[0], self.sides[-1]
        return across(scorer, x.item[i], y.item[j], x.label[i], y.label[j])

    def measure(self, scorer: Scorer, split: str, mixes: Sequence[Mix]) -> list[Measured]:
        (related, unrelated), results = self._kinds(split), []
        for mix in mixes:
            scores = self._across(scorer.mixed(mix), split)[0].numpy()
            area, cells = area_and_influence(scores, related, unrelated, self.max_fpr or 1.0)
            by_row, by_column = cells.sum(1), cells.sum(0)
            moves = np.r_[by_row, by_column] if self.two_tables else by_row + by_column
            found = {self.metric: area}
            if split == "test":
                if self.max_fpr:
                    found["auc"] = area_and_influence(scores, related, unrelated, 1.0)[0]
                # An item is no candidate for itself, so it goes last.
                scores = np.where(related | unrelated, scores, np.finfo(scores.dtype).max)
                found["rank1"] = rank1(torch.from_numpy(scores), torch.from_numpy(related))
            results.append(Measured(found, area + len(moves) * moves))
        return results

    def held_out(self, scorer: Scorer, split: str) -> tuple[np.ndarray, np.ndarray]:
        if self.two_tables:
            pos, neg = by_kind(*self._across(scorer.exact(), split))
        else:
            (side,), rows = self.sides, self.sample(split)[0]
            pos, neg = AllPairs(scorer.exact(), side.item[rows], side.label[rows]).by_kind()
        return pos.numpy(), neg.numpy()

    def _mates(self, x: Side, y: Side) -> np.ndarray:
        """Each training row with one of its label: its own other view, or else the next row."""
        i, j = x.rows("train"), y.rows("train")
        size = max(x.group.max(), y.group.max()) + 1
        j = j[np.argsort(y.label[j] * size + y.group[j], kind="stable")]
        at = np.searchsorted(y.label[j] * size + y.group[j], x.label[i] * size + x.group[i])
        i, j = (i, j[at.clip(max=len(j) - 1)]) if self.two_tables else (j[:-1], j[1:])
        return np.c_[x.item[i], y.item[j]][x.label[i] == y.label[j]]


def _distinct(
    table: Labelled, label: np.ndarray, options: Options
) -> tuple[Items, np.ndarray, np.ndarray, np.ndarray]:
    """The distinct items; and of each row that is no repeat, its item, label and position."""
    number: dict[str, int] = {}
    item = np.array([number.setdefault(key(name), len(number)) for name in table.items.names])
    first = np.unique(item, return_index=True)[1]
    kept = np.sort(np.unique(np.c_[item, label], axis=0, return_index=True)[1])
    repeats, relabelled = np.setdiff1d(np.arange(len(item)), kept), np.setdiff1d(kept, first)
    for rows, what in ((repeats, "Dropped {}"), (relabelled, "Kept {} with another label")):
        if len(rows):
            text = what.format(count(len(rows), "repeated item"))
            log.warning(f"{text} (first: {table.items.at(int(rows[0]))})")
    names = Names([table.items.names[row] for row in first], lambda r: table.items.at(first[r]))
    items = Items.of(
        names,
        make_encoder(options.encoder, options.prompt),
        table.vectors or options.vectors,
        options.reading,
    )
    items.columns = table.columns
    if items.encoder and table.ids:
        items.aliases = dict(zip(table.ids, item.tolist(), strict=True))
    return items, item[kept], label[kept], kept
