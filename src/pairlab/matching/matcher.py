"""All that ``match`` needs beside the Scorer, and how it is saved."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from pairlab.data.two_tables import Field, TwoTables
from pairlab.encoders.reduction import Reducer
from pairlab.heads import JointMetric
from pairlab.io import FieldKind, Matches, Records
from pairlab.matching.candidates import Candidates, TrainedHead, folds_of
from pairlab.matching.differences import Differences
from pairlab.matching.judge import Judge, TrainingSet
from pairlab.matching.signals import FieldSignals, Signal
from pairlab.matching.trees import NODE, Trees
from pairlab.scoring.acceptance import Acceptance
from pairlab.scoring.known_items import Items
from pairlab.scoring.scorer import Scorer, Tower

FEW_RECORDS = 20


class Competition(NamedTuple):
    """Whether a judge reads the competitors of a pair's source, and those of its target.

    A target's competitors are other sources. Among a handful of new sources it has hardly any,
    and a judge that trusted their absence would accept too much.
    """

    source: bool = True
    target: bool = True

    def allows(self, signal: Signal) -> bool:
        return signal.competitor is None or getattr(self, signal.competitor)


COMPETITIONS = [Competition(source, target) for source in (True, False) for target in (True, False)]


@dataclass(eq=False, kw_only=True)
class Matcher:
    """The training tables, and the judges that were fitted on their known pairs."""

    kind: ClassVar[str] = "matching"

    data: TwoTables
    source_items: Items
    target_items: Items
    seed: int
    heads: list[TrainedHead]
    differences: Differences
    judges: dict[Competition, Judge]
    thresholds: dict[Signal, float]
    """Where each baseline, which is one signal used alone, had its best F1."""
    examples: TrainingSet | None = None
    """What the judges learn from. It is not saved."""

    def judge(self, competition: Competition = Competition()) -> Judge:  # noqa: B008
        """The judge that reads these competitors. It is fitted when it is first needed."""
        if competition not in self.judges:
            assert self.examples
            self.judges[competition] = Judge.fit(self.examples, competition.allows)
        return self.judges[competition]

    def confidence(self, pairs: np.ndarray) -> np.ndarray:
        """The chance that each of the training tables' ``(n, 2)`` pairs is a match."""
        return self.judge().of_pairs(self.own_candidates, self.differences, pairs)

    @cached_property
    def own_candidates(self) -> Candidates:
        """The shortlist of the training tables."""
        return self.candidates(self.data.sources, self.data.targets, (self.data.x, self.data.y))

    def candidates(
        self, sources: Records, targets: Records, vectors: tuple[np.ndarray, np.ndarray]
    ) -> Candidates:
        """The shortlist of any two tables with the same fields."""
        background = [
            own for own in (self.data.sources, self.data.targets) if own not in (sources, targets)
        ]
        signals = FieldSignals(sources, targets, self.data.fields, background)
        folds = folds_of(sources.digests, self.seed)
        return Candidates(signals, vectors, self.data.shared_space, folds, self.heads)

    def competition(self, sources: int, targets: int) -> Competition:
        """A table gives no competitors if it is tiny, or has shrunk by half against the other."""
        shares = sources / len(self.data.sources), targets / len(self.data.targets)
        return Competition(
            source=targets >= min(FEW_RECORDS, len(self.data.targets))
            and 2 * shares[1] >= shares[0],
            target=sources >= min(FEW_RECORDS, len(self.data.sources))
            and 2 * shares[0] >= shares[1],
        )

    def state(self) -> tuple[dict[str, Any], dict[str, Tensor]]:
        """What is saved: fields that JSON can hold, and tensors."""
        judges = list(map(self.judge, COMPETITIONS))
        arrays = {"pairs": self.data.known.pairs, "labels": self.data.known.labels}
        arrays["differences"] = self.differences.weights
        for number, judge in enumerate(judges):
            nodes = np.stack([member.nodes for member in judge.members])
            arrays |= {f"trees.{number}.{name}": nodes[name] for name in NODE.names or ()}
            arrays[f"confidence.{number}"] = judge.acceptance.confidence
            arrays[f"right.{number}"] = judge.acceptance.right
        tensors = {name: torch.from_numpy(array.copy()) for name, array in arrays.items()}
        for number, head in enumerate(self.heads):
            tensors |= head.scorer.state_dict(prefix=f"head.{number}.")
        fields = {
            "tables": [asdict(self.data.sources), asdict(self.data.targets)],
            "fields": self.data.fields,
            "shared_space": self.data.shared_space,
            "seed": self.seed,
            "known": self.data.known.name,
            "heads": [_head_fields(head) for head in self.heads],
            "words": self.differences.words,
            "judges": [{"line": j.line, "missed": j.acceptance.missed} for j in judges],
            "thresholds": list(self.thresholds.items()),
        }
        return fields, tensors

    @classmethod
    def from_state(
        cls, fields: dict[str, Any], tensors: dict[str, Tensor], scorer: Scorer, sides: list[Items]
    ) -> Self:
        """The reverse of :meth:`state`. ``scorer`` and ``sides`` are the model's."""
        arrays = {name: tensor.numpy() for name, tensor in tensors.items()}
        sources, targets = (
            Records(**table | {"kinds": {name: FieldKind(k) for name, k in table["kinds"].items()}})
            for table in fields["tables"]
        )
        data = TwoTables(
            sources=sources,
            targets=targets,
            fields=[Field(a, b, FieldKind(kind)) for a, b, kind in fields["fields"]],
            known=Matches(fields["known"], arrays["pairs"], arrays["labels"]),
            x=sides[0].known.matrix,
            y=sides[1].known.matrix,
            shared_space=fields["shared_space"],
        )
        return cls(
            data=data,
            source_items=sides[0],
            target_items=sides[1],
            seed=fields["seed"],
            heads=[_head(n, saved, tensors, scorer) for n, saved in enumerate(fields["heads"])],
            differences=Differences(fields["words"], arrays["differences"]),
            judges={
                COMPETITIONS[n]: _judge(n, saved, arrays)
                for n, saved in enumerate(fields["judges"])
            },
            thresholds={Signal(*signal): value for signal, value in fields["thresholds"]},
        )


def _head_fields(head: TrainedHead) -> dict[str, Any]:
    towers = head.scorer.source, head.scorer.target
    return {"reducers": [t.scaler.args for t in towers], "mean": head.mean, "spread": head.spread}


def _head(
    number: int, fields: dict[str, Any], tensors: dict[str, Tensor], like: Scorer
) -> TrainedHead:
    first, second = (Reducer(**arguments) for arguments in fields["reducers"])
    towers = Tower(like.source.encoder, first), Tower(like.target.encoder, second)
    scorer = Scorer(*towers, JointMetric(first.width, second.width))
    scorer.load_state_dict({name: tensors[f"head.{number}.{name}"] for name in scorer.state_dict()})
    return TrainedHead(scorer.eval().requires_grad_(False), fields["mean"], fields["spread"])


def _judge(number: int, fields: dict[str, Any], arrays: dict[str, np.ndarray]) -> Judge:
    nodes = np.zeros(arrays[f"trees.{number}.value"].shape, NODE)
    for name in NODE.names or ():
        nodes[name] = arrays[f"trees.{number}.{name}"]
    held_out = arrays[f"confidence.{number}"], arrays[f"right.{number}"], fields["missed"]
    return Judge(list(map(Trees, nodes)), tuple(fields["line"]), Acceptance(*held_out))
