"""The judge of a directed model, with the whole taxonomy that it places terms in."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from pairlab.data.graph import matrix_of
from pairlab.placing.candidates import Queries, shortlist_parents
from pairlab.placing.judge import Judge
from pairlab.placing.new_terms import read_again
from pairlab.placing.picks import Picks
from pairlab.scoring.acceptance import Acceptance
from pairlab.scoring.known_items import Items
from pairlab.scoring.scorer import HEAD_ALONE, Scorer
from pairlab.signals.directed import DirectedSignals, blocks
from pairlab.signals.entries import Entries, Words


@dataclass(frozen=True, eq=False, kw_only=True)
class Placer:
    """Terms are numbered as the model's items are, and ``keys`` is what outputs call them."""

    kind: ClassVar[str] = "placing"

    scorer: Scorer
    items: Items
    """If their encoder was tuned, the signals read them as they were before, because a tuned
    encoder has memorised the edges that the judge learns from and audits."""
    keys: list[str]
    entries: Entries
    edges: np.ndarray
    """Every child → parent pair, the held-out ones too."""
    rejected: np.ndarray
    """The pairs labelled 0, which are not offered again."""
    hierarchy: bool
    judge: Judge
    members: np.ndarray
    """For each term, the member of the judge that has not learnt from it."""
    picks: Picks | None
    """For each term, the picks of a head that has not learnt from it."""
    acceptance: Acceptance
    acceptance_by_name: Acceptance | None
    """If the terms have descriptions: how held-out picks fared without them."""
    answers: np.ndarray
    """``(n, 3)``: each source and target that a person has reviewed, and the label."""

    @property
    def approved(self) -> np.ndarray:
        """The ``(n, 2)`` edges that a person has said yes to."""
        return self.answers[self.answers[:, 2] == 1, :2]

    @cached_property
    def signals(self) -> DirectedSignals:
        """They are rebuilt when first needed, which is quicker than loading them."""
        known = self.entries
        if frozen := self.items.frozen:
            known = replace(known, vectors=frozen.known.matrix)
        return DirectedSignals(known, self.edges, self.hierarchy)

    def untuned(self, entries: Entries, own: np.ndarray) -> Entries:
        """``entries``, which hold the model's vectors, as the signals read them."""
        frozen = self.items.frozen
        return read_again(entries, own, self.entries, frozen) if frozen else entries

    @cached_property
    def names(self) -> list[str]:
        """Each term's own name, or its key if it has none."""
        return [words.name for words in self.entries.words] if self.entries.words else self.keys

    def queries(self, entries: Entries, own: np.ndarray) -> Queries:
        """``entries`` with their head's picks, and without descendants or rejected parents."""
        graph, size = self.signals.graph, len(self.keys)
        barred = graph.pick(own) @ matrix_of(self.rejected, (size, size))
        # A reviewed term that has not found its place yet is no parent either.
        if (unplaced := np.setdiff1d(self.answers[:, 0], self.edges)).size:
            barred += sparse.csr_array(np.ones((len(own), len(unplaced)), np.float32)) @ graph.pick(
                unplaced
            )
        if self.hierarchy and graph.acyclic is not graph:
            barred += graph.below(own)  # The signals themselves follow no cycle.
        picks = None
        if self.picks is not None:
            picks, new = self.picks.rows(own), own < 0
            found = Picks.of(self.scorer.mixed(HEAD_ALONE), entries.vectors[new], np.arange(size))
            width = picks.items.shape[1]
            picks.items[new], picks.scores[new] = found.items[:, :width], found.scores[:, :width]
        return Queries(self.untuned(entries, own), own, picks, barred)

    def best(
        self, entries: Entries, own: np.ndarray, barred: sparse.csr_array | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each query's likeliest parents in order, and their confidence: two ``(n, k)``."""
        found = []
        for rows in blocks(len(entries), "Placing"):
            queries = self.queries(entries[rows], own[rows])
            if barred is not None:
                queries = queries._replace(barred=queries.barred + barred[rows])
            shortlist = shortlist_parents(self.signals, queries)
            found.append(self.judge.rank(shortlist))
        candidates, confidence = map(np.concatenate, zip(*found, strict=True))
        return candidates, confidence

    def state(self) -> tuple[dict[str, Any], dict[str, Tensor]]:
        """What is saved: fields that JSON can hold, and tensors."""
        fields = {
            "keys": self.keys,
            "words": self.entries.words,
            "described": self.entries.described,
            "hierarchy": self.hierarchy,
            "judge": self.judge.config,
        }
        arrays = {"edges": self.edges, "rejected": self.rejected, "members": self.members}
        arrays |= {"confidence": self.acceptance.confidence, "right": self.acceptance.right}
        arrays["answers"] = self.answers
        if by_name := self.acceptance_by_name:
            arrays |= {"confidence_by_name": by_name.confidence, "right_by_name": by_name.right}
        if self.picks is not None:
            arrays |= {"picks": self.picks.items.astype(np.int32), "scores": self.picks.scores}
        tensors = {
            name: torch.from_numpy(np.array(array, order="C")) for name, array in arrays.items()
        }
        return fields, tensors | self.judge.state_dict(prefix="judge.")

    @classmethod
    def from_state(
        cls, fields: dict[str, Any], tensors: dict[str, Tensor], scorer: Scorer, sides: list[Items]
    ) -> Self:
        """The reverse of :meth:`state`. ``scorer`` and ``sides`` are the model's."""
        judge = Judge(**fields["judge"])
        judge.load_state_dict({name: tensors[f"judge.{name}"] for name in judge.state_dict()})
        arrays = {name: tensor.numpy() for name, tensor in tensors.items()}
        words = fields["words"] and [Words(*words) for words in fields["words"]]
        by_name = None
        if "right_by_name" in arrays:
            by_name = Acceptance(arrays["confidence_by_name"], arrays["right_by_name"])
        return cls(
            scorer=scorer,
            items=sides[0],
            keys=fields["keys"],
            entries=Entries(sides[0].known.matrix, words, fields["described"]),
            edges=arrays["edges"],
            rejected=arrays["rejected"],
            hierarchy=fields["hierarchy"],
            judge=judge,
            members=arrays["members"],
            picks=Picks(arrays["picks"], arrays["scores"]) if "picks" in arrays else None,
            acceptance=Acceptance(arrays["confidence"], arrays["right"]),
            acceptance_by_name=by_name,
            answers=arrays.get("answers", np.empty((0, 3), int)),
        )
