"""All that ``match`` needs. It holds no record: the tables are read when they are first used."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.data.two_tables import (
    Answers,
    Field,
    TwoTables,
    encoder_inputs,
    number_vectors,
)
from pairlab.io import Matches, Records
from pairlab.matching.candidates import Candidates, TrainedHead, folds_of, labels_of
from pairlab.matching.comparisons import Comparison
from pairlab.matching.encoding import Extras
from pairlab.matching.judge import TrainingSet, TreeJudge
from pairlab.matching.layout import Layout, Remembered
from pairlab.matching.linking import LinearJudge
from pairlab.matching.signals import FieldSignals, Signal
from pairlab.matching.words import Frequencies
from pairlab.scoring.known_items import Items

FEW_RECORDS = 20
Judge = TreeJudge | LinearJudge


class Competition(NamedTuple):
    """Whether trees read the competitors of a pair's source, and those of its target.

    A target's competitors are other sources. Among a handful of new sources it has hardly any,
    and trees that trusted their absence would accept too much.
    """

    source: bool = True
    target: bool = True

    def allows(self, signal: Signal) -> bool:
        return signal.competitor is None or getattr(self, signal.competitor)


COMPETITIONS = [Competition(source, target) for source in (True, False) for target in (True, False)]


@dataclass(eq=False, kw_only=True)
class Matcher:
    """How to read and compare two tables, and the judges of their pairs."""

    kind: ClassVar[str] = "matching"

    layouts: list[Layout]
    fields: list[Field]
    comparisons: list[Comparison]
    frequencies: Frequencies
    rests_on_numbers: bool
    extras: Extras
    encoders: list[Items | None]
    shared_space: bool
    seed: int
    heads: list[TrainedHead]
    judges: dict[Competition, Judge]
    known: Remembered
    answers: Remembered
    charset: str | None = None
    """That of the training tables, if it had to be named."""
    examples: TrainingSet | None = None
    """What trees learn from. It is not saved."""

    def judge(self, competition: Competition = Competition()) -> Judge:  # noqa: B008
        """The judge that reads these competitors. Trees are fitted when they are first needed."""
        if competition not in self.judges and self.examples:
            self.judges[competition] = TreeJudge.fit(self.examples, competition.allows)
        return self.judges.get(competition, self.judges[Competition()])

    def competition(self, sources: int, targets: int) -> Competition:
        """A table gives no competitors if it is tiny, or has shrunk by half against the other."""
        first, second = (layout.size for layout in self.layouts)
        shares = sources / first, targets / second
        return Competition(
            source=targets >= min(FEW_RECORDS, second) and 2 * shares[1] >= shares[0],
            target=sources >= min(FEW_RECORDS, first) and 2 * shares[0] >= shares[1],
        )

    def judge_of(self, candidates: Candidates) -> Judge:
        """The judge for tables of these sizes."""
        return self.judge(self.competition(*candidates.sizes))

    def confidence(self, candidates: Candidates, pairs: np.ndarray) -> np.ndarray:
        """The chance that each of ``(n, 2)`` pairs is a match. A person's answer is 1 or 0."""
        signals = candidates.fields
        answers = self.answers.within(*signals.tables)
        found = self.judge_of(candidates).of_pairs(candidates, pairs, answers)
        ceilings = signals.ceilings([layout.usual for layout in self.layouts])
        found = np.minimum(found, ceilings[pairs + np.array([0, signals.first_target])].min(1))
        answered = labels_of(pairs, answers.pairs, answers.labels)
        return np.where(answered < 0, found, answered)

    def candidates(self, sources: Records, targets: Records) -> Candidates:
        """The shortlist of any two tables with the same fields."""
        signals = FieldSignals(
            sources, targets, self.fields, self.comparisons, self.frequencies, self.rests_on_numbers
        )
        folds = folds_of(sources.digests, self.seed)
        if not self.extras.encoder:
            return Candidates(signals, folds)
        x, y = (
            items.encode(encoder_inputs(records))
            if items
            else number_vectors(records, layout.medians)
            for records, items, layout in zip(
                (sources, targets), self.encoders, self.layouts, strict=True
            )
        )
        return Candidates(signals, folds, (x, y), self.shared_space, self.heads, self.extras.search)

    @cached_property
    def data(self) -> TwoTables:
        """The training tables, as they are now."""
        return self._with_known(*(layout.find(self.charset) for layout in self.layouts))

    @cached_property
    def own_candidates(self) -> Candidates:
        """The shortlist of the training tables."""
        return self.candidates(self.data.sources, self.data.targets)

    def use_tables(self, tables: Any) -> None:
        """Read these two tables in place of those at the training tables' paths."""
        if not isinstance(tables, list | tuple) or len(tables) != 2:
            raise PairlabError("--tables takes two tables: the sources, then the targets")
        read = (
            layout.read(t, charset=self.charset)
            for layout, t in zip(self.layouts, tables, strict=True)
        )
        self.data = self._with_known(*read)
        vars(self).pop("own_candidates", None)

    def _with_known(self, sources: Records, targets: Records) -> TwoTables:
        known: Answers = self.known.within(sources, targets)
        return TwoTables(
            sources=sources,
            targets=targets,
            fields=self.fields,
            known=Matches("the model", known.pairs, known.labels),
            answers=self.answers.within(sources, targets),
        )
