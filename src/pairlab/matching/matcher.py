"""All that ``match`` needs beside the Scorer, and how it is saved."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from pairlab.data.two_tables import Field
from pairlab.encoders.reduction import Reducer
from pairlab.heads import JointMetric
from pairlab.io import FieldKind, Matches, Records
from pairlab.matching.candidates import Candidates, TrainedHead, folds_of
from pairlab.matching.differences import Differences
from pairlab.matching.judge import PairJudge
from pairlab.matching.signals import FieldSignals, Signal
from pairlab.matching.trees import NODE, Trees
from pairlab.model.parts import Parts
from pairlab.scoring.acceptance import Acceptance
from pairlab.scoring.scorer import Scorer, Tower

FEW_RECORDS = 20


class Rivalry(NamedTuple):
    """Whether a judge reads the rivals of a pair's source, and those of its target.

    A target's rivals are other sources. Among a handful of new sources it has none to speak of,
    and a judge that trusted their absence would accept too much.
    """

    source: bool = True
    target: bool = True

    def allows(self, signal: Signal) -> bool:
        return signal.rival is None or getattr(self, signal.rival)


RIVALRIES = [Rivalry(source, target) for source in (True, False) for target in (True, False)]


@dataclass(eq=False, kw_only=True)
class Matcher:
    """The training tables, and the judges that were fitted on their ``known`` pairs."""

    kind: ClassVar[str] = "matching"

    sources: Records
    targets: Records
    vectors: tuple[np.ndarray, np.ndarray]
    fields: list[Field]
    shared_space: bool
    seed: int
    known: Matches
    heads: list[TrainedHead]
    differences: Differences
    judges: dict[Rivalry, PairJudge]
    thresholds: dict[Signal, float]
    """Where each of a few signals, used alone, had its best F1."""

    @cached_property
    def own_candidates(self) -> Candidates:
        """The shortlist of the training tables."""
        return self.candidates(self.sources, self.targets, self.vectors)

    def candidates(
        self, sources: Records, targets: Records, vectors: tuple[np.ndarray, np.ndarray]
    ) -> Candidates:
        """The shortlist of any two tables with the same fields."""
        background = [own for own in (self.sources, self.targets) if own not in (sources, targets)]
        signals = FieldSignals(sources, targets, self.fields, background)
        folds = folds_of(sources.digests, self.seed)
        return Candidates(signals, vectors, self.shared_space, folds, self.heads)

    def rivalry(self, sources: int, targets: int) -> Rivalry:
        """A table supplies no rivals if it is tiny, or has shrunk by half against the other."""
        shares = sources / len(self.sources), targets / len(self.targets)
        return Rivalry(
            source=targets >= min(FEW_RECORDS, len(self.targets)) and 2 * shares[1] >= shares[0],
            target=sources >= min(FEW_RECORDS, len(self.sources)) and 2 * shares[0] >= shares[1],
        )

    def state(self) -> tuple[dict[str, Any], dict[str, Tensor]]:
        """What is saved: fields that JSON can hold, and tensors."""
        judges = [self.judges[rivalry] for rivalry in RIVALRIES]
        arrays = {"pairs": self.known.pairs, "labels": self.known.labels}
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
            "tables": [asdict(self.sources), asdict(self.targets)],
            "fields": self.fields,
            "shared_space": self.shared_space,
            "seed": self.seed,
            "known": self.known.name,
            "heads": [_head_fields(head) for head in self.heads],
            "words": self.differences.words,
            "judges": [{"line": j.line, "missed": j.acceptance.missed} for j in judges],
            "thresholds": list(self.thresholds.items()),
        }
        return fields, tensors

    @classmethod
    def from_state(cls, fields: dict[str, Any], tensors: dict[str, Tensor], model: Parts) -> Self:
        """The reverse of :meth:`state`."""
        arrays = {name: tensor.numpy() for name, tensor in tensors.items()}
        sources, targets = (
            Records(**table | {"kinds": {name: FieldKind(k) for name, k in table["kinds"].items()}})
            for table in fields["tables"]
        )
        return cls(
            sources=sources,
            targets=targets,
            vectors=(model.sources.known.matrix, model.targets.known.matrix),
            fields=[Field(a, b, FieldKind(kind)) for a, b, kind in fields["fields"]],
            shared_space=fields["shared_space"],
            seed=fields["seed"],
            known=Matches(fields["known"], arrays["pairs"], arrays["labels"]),
            heads=[_head(n, saved, tensors, model) for n, saved in enumerate(fields["heads"])],
            differences=Differences(fields["words"], arrays["differences"]),
            judges={
                RIVALRIES[n]: _judge(n, saved, arrays) for n, saved in enumerate(fields["judges"])
            },
            thresholds={Signal(*signal): value for signal, value in fields["thresholds"]},
        )


def _head_fields(head: TrainedHead) -> dict[str, Any]:
    towers = head.scorer.source, head.scorer.target
    return {"reducers": [t.scaler.args for t in towers], "mean": head.mean, "spread": head.spread}


def _head(
    number: int, fields: dict[str, Any], tensors: dict[str, Tensor], model: Parts
) -> TrainedHead:
    first, second = (Reducer(**arguments) for arguments in fields["reducers"])
    towers = Tower(model.scorer.source.encoder, first), Tower(model.scorer.target.encoder, second)
    scorer = Scorer(*towers, JointMetric(first.width, second.width))
    scorer.load_state_dict({name: tensors[f"head.{number}.{name}"] for name in scorer.state_dict()})
    return TrainedHead(scorer.eval().requires_grad_(False), fields["mean"], fields["spread"])


def _judge(number: int, fields: dict[str, Any], arrays: dict[str, np.ndarray]) -> PairJudge:
    nodes = np.zeros(arrays[f"trees.{number}.value"].shape, NODE)
    for name in NODE.names or ():
        nodes[name] = arrays[f"trees.{number}.{name}"]
    held_out = arrays[f"confidence.{number}"], arrays[f"right.{number}"], fields["missed"]
    return PairJudge(list(map(Trees, nodes)), tuple(fields["line"]), Acceptance(*held_out))
