"""A fitted model, and what it can do."""

import copy
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from pairlab import matching, placing, reviewing
from pairlab.common.arguments import check_count
from pairlab.common.errors import PairlabError
from pairlab.common.wording import called_from
from pairlab.encoders.items import ItemEncoder
from pairlab.io import Names, Reading, read_names, write_table
from pairlab.matching import Matcher, MatchExplanation
from pairlab.model import explanation, ranking, store
from pairlab.model.explanation import Explanation
from pairlab.placing import Placer
from pairlab.scoring.calibration import Calibration, Threshold
from pairlab.scoring.known_items import Items
from pairlab.scoring.quality import Quality
from pairlab.scoring.scorer import Scorer
from pairlab.tasks.scorers import Trained

RECORDED = ("seed", "datamodule", "loss", "optimizer", "task", "trainer", "finetune")


@dataclass(eq=False, repr=False, kw_only=True)
class Model:
    """Scores pairs of texts or ids. Lower is more related.

    Wherever items are wanted, give one, a list, or the path of a file with one a line.
    ``vectors`` gives new ids theirs: a path, a DataFrame, a dict, or a tuple ``(ids, matrix)``.
    In a crossmodal model it serves the sources, and ``target_vectors`` the targets.
    """

    task: str
    scorer: Scorer
    """Its ids are the rows of ``sources`` and of ``targets``."""
    head: dict[str, Any]
    """The ``_target_`` and the arguments that rebuild the scorer's head."""
    sources: Items
    targets: Items
    """The same object as ``sources``, unless the model is of two tables."""
    pairs: np.ndarray
    """``(n, 2)`` related training pairs."""
    calibration: Calibration
    threshold: Threshold | None = None
    quality: Quality
    training: dict[str, Any] = field(default_factory=dict)
    """The settings that trained it, for the record."""
    judge: Placer | Matcher | None = None

    @classmethod
    def of(
        cls,
        task: str,
        trained: Trained,
        sides: tuple[Items, Items],
        pairs: np.ndarray,
        calibration: Calibration,
        quality: Quality,
    ) -> Self:
        """A trained scorer, over the items of ``sides``, as a model."""
        training = copy.deepcopy(
            {k: v for k, v in trained.settings.items() if k in RECORDED and v is not None}
        )
        if "head" in training.get("datamodule", {}):  # It may be a class, which JSON cannot hold.
            training["datamodule"]["head"] = trained.head["_target_"]
        return cls(
            task=task,
            scorer=trained.scorer.over(*(side.everything().encoder for side in sides)),
            head=trained.head,
            sources=sides[0],
            targets=sides[1],
            pairs=np.array(pairs, np.int64),
            calibration=calibration,
            quality=quality,
            training=training,
        )

    @property
    def two_tables(self) -> bool:
        """Whether sources and targets are different kinds of item, so that no pair reverses."""
        return self.task in ("crossmodal", "matching")

    @property
    def sides(self) -> list[Items]:
        """The sources, and the targets if they are other items."""
        return [self.sources, self.targets] if self.two_tables else [self.sources]

    def __repr__(self) -> str:
        kind = "ids" if self.sources.by_id else "texts"
        return f"<Model: {self.task}, {self.quality.head}, {len(self.items):,} {kind}>"

    @property
    def items(self) -> list[str]:
        """The default candidates: every item of the training file, or of its second table."""
        return self.targets.known.ids

    @property
    def table_paths(self) -> list[str | None]:
        """Where a matching model's two tables were when it was fitted. A DataFrame has no path."""
        return [layout.path for layout in self._matcher().layouts]

    @called_from("python")
    def save(self, path: str | os.PathLike[str], force: bool = False) -> None:
        """Write the model as a folder. Only ``force`` replaces another model, and in one step."""
        store.save(self, Path(path), force)

    @called_from("python")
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
        features: str | Sequence[str] | None = None,
        charset: str | None = None,
    ) -> pd.DataFrame:
        """``source, target, score, reverse_score, probability``: a row for each pair, in order.

        ``pairs`` is a path, a DataFrame or a list of pairs; with ``targets``, it is the sources.
        """
        reading = Reading(source, target, header=header, features=features, charset=charset)
        return self._score(pairs, targets, (vectors, target_vectors), reading)

    @called_from("python")
    def rank(
        self,
        queries: Any,
        candidates: Any = None,
        top: int = 10,
        *,
        vectors: Any = None,
        target_vectors: Any = None,
        text: str | Sequence[str] | None = None,
        header: bool | None = None,
        features: str | Sequence[str] | None = None,
        charset: str | None = None,
    ) -> pd.DataFrame:
        """``source, rank, target, score``: each query's ``top`` best candidates.

        The default candidates are :attr:`items`, less the query itself.
        """
        reading = Reading(text=text, header=header, features=features, charset=charset)
        given = vectors, target_vectors
        return self._rank(queries, candidates, top, given, reading)

    @called_from("python")
    def place(
        self,
        new: Any,
        top: int = 1,
        precision: float = 0.9,
        *,
        into: Any = None,
        out: str | os.PathLike[str] | None = None,
        vectors: Any = None,
        separator: str | None = None,
        charset: str | None = None,
    ) -> Any:
        """``source, rank, target, confidence, accepted``: each term's ``top`` likeliest parents.

        ``new`` is names, or a table of ``id``, ``name``, ``description`` and ``synonyms``, whose
        columns follow these. ``confidence`` is the chance that the target is a true parent. A first
        pick is accepted if held-out picks as confident support ``precision``.

        With ``into``, a taxonomy, the result is instead that taxonomy with the accepted terms. A
        DataFrame or a list comes back as a longer copy, and a file is written again as ``out``.
        ``separator`` is as for :func:`pairlab.fit`.
        """
        placer, reading = self._placer("place"), Reading(charset=charset)
        if into is not None:
            return placing.place_into(
                placer, new, into, out, precision, vectors, separator, reading
            )
        placed = placing.place(placer, new, top, precision, vectors, reading)
        if out is not None:
            write_table(placed, Path(out))
        return placed

    @called_from("python")
    def audit(self) -> pd.DataFrame:
        """``source, target, confidence, suggested``: every edge, the most doubtful first.

        Each is judged by weights that have not seen it. ``suggested`` is a likelier parent, if any.
        """
        return placing.audit(self._placer("audit"))

    @called_from("python")
    def review(
        self,
        new: Any = None,
        count: int = 50,
        *,
        out: str | os.PathLike[str] | None = None,
        precision: float = 0.9,
        vectors: Any = None,
        charset: str | None = None,
    ) -> pd.DataFrame:
        """``source, target, label, confidence``, then what a person needs to fill in ``label``.

        The ``count`` pairs are those whose answers would teach most, and a share drawn at random.
        They are pairs of records, the parents of ``new`` terms, or else the taxonomy's own edges.
        ``out`` also writes them, as a workbook if it ends in ``.xlsx``. :func:`pairlab.fit` takes
        the answers back as ``reviewed``.
        """
        check_count(count)
        reviewing.check_review_path(out)
        if self.task == "matching":
            if new is not None:
                raise PairlabError(
                    "A matching model reviews its own tables. Leave out the new ones"
                )
            review = reviewing.review_records(matching.shortlist(self._matcher()), count)
        elif new is None:
            review = reviewing.review_edges(self._placer("review"), count)
        else:
            placer, reading = self._placer("review"), Reading(charset=charset)
            review = reviewing.review_terms(placer, new, count, precision, vectors, reading)
        if out is not None:
            reviewing.write_review(review, out)
        return review

    @called_from("python")
    def match(
        self,
        sources: Any = None,
        targets: Any = None,
        *,
        pairs: Any = None,
        one_to_one: bool = False,
        precision: float | None = None,
        fields: bool = False,
        id: str | None = None,
        source: str | None = None,
        target: str | None = None,
        header: bool | None = None,
        charset: str | None = None,
    ) -> pd.DataFrame:
        """``source, target, confidence, accepted``, for the training tables or two new ones.

        Each source has a row for each accepted target, or else one for its best candidate. With
        ``pairs`` of ids, there is a row for each of those, in order. ``precision`` accepts
        only as much as can be expected to have it. ``fields`` adds both records' columns.
        """
        reading = Reading(source, target, header=header, charset=charset)
        return matching.match(
            self._matcher(), sources, targets, pairs, one_to_one, precision, reading, id, fields
        )

    @called_from("python")
    def evaluate(
        self,
        pairs: Any,
        *,
        items: Any = None,
        vectors: Any = None,
        source: str | None = None,
        target: str | None = None,
        label: str | None = None,
        positive: str | Sequence[str] | None = None,
        header: bool | None = None,
        charset: str | None = None,
    ) -> Quality:
        """The model beside its baselines, on true or labelled ``pairs`` that it was not fitted on.

        ``items`` gives the names and descriptions of new ids.
        """
        reading = Reading(source, target, label, positive=positive, header=header, charset=charset)
        if self.task == "matching":
            if items is not None or vectors is not None:
                raise PairlabError("A model of two tables takes no --items and no --vectors")
            return matching.evaluate_file(self._matcher(), pairs, reading)
        if self.task != "directed":
            raise PairlabError(f"`evaluate` takes no model of the {self.task} task")
        return placing.evaluate_file(
            pairs,
            items,
            vectors,
            reading,
            head=self.quality.head,
            scorer=self.scorer,
            known_items=self.sources,
            pairs=self.pairs,
            placer=self.judge if isinstance(self.judge, Placer) else None,
        )

    @called_from("python")
    def explain(
        self,
        source: Any,
        target: Any,
        *,
        vectors: Any = None,
        target_vectors: Any = None,
        features: str | Sequence[str] | None = None,
        charset: str | None = None,
    ) -> Explanation | MatchExplanation:
        """Both directions of one pair, their gap, the curvature, and the nearest training pairs.

        For two records, it is their fields side by side, and the other candidates of each.
        """
        if self.task == "matching":
            return matching.explain(self._matcher(), source, target)
        reading = Reading(features=features, charset=charset)
        first = read_names(source, "source", by_id=self.sources.by_id)
        second = read_names(target, "target", by_id=self.targets.by_id)
        if len(first.names) + len(second.names) > 2:
            raise PairlabError("`explain` takes one source and one target")
        x, y = ranking.find(self, first, second, (vectors, target_vectors), reading)
        return explanation.explain(self, first.names[0], second.names[0], x, y)

    @called_from("python")
    def query_vectors(self, queries: Any, *, vectors: Any = None) -> np.ndarray:
        """Float32 ``(n, w)``. The largest inner product with a candidate's is the best score."""
        x = self.sources.find(self.sources.names(queries, "source"), self.sources.read(vectors))
        return -self._exporter(x.encoder, self.scorer.target.encoder).all_sources(x.ids).numpy()

    @called_from("python")
    def candidate_vectors(self, candidates: Any = None, *, vectors: Any = None) -> np.ndarray:
        """Float32 ``(m, w)`` for an inner-product index; by default, those of :attr:`items`."""
        names = (
            Names(self.items, str)
            if candidates is None
            else self.targets.names(candidates, "candidate")
        )
        y = self.targets.find(names, self.targets.read(vectors))
        return self._exporter(self.scorer.source.encoder, y.encoder).all_targets(y.ids).numpy()

    def _score(self, pairs: Any, targets: Any, vectors: Any, reading: Reading) -> pd.DataFrame:
        return ranking.score(self, pairs, targets, vectors, reading)

    def _rank(
        self, queries: Any, candidates: Any, top: int, vectors: Any, reading: Reading
    ) -> pd.DataFrame:
        return ranking.rank(self, queries, candidates, top, vectors, reading)

    def _placer(self, command: str) -> Placer:
        if self.task != "directed":
            raise PairlabError(
                f"`{command}` needs a model of directed pairs or of a taxonomy, and this one's "
                f"task is {self.task}"
            )
        if not isinstance(self.judge, Placer):
            raise PairlabError(
                f"`{command}` needs a judge, and this model has none: an earlier release or an "
                "experiment saved it. Fit it again with `pairlab fit`, or use `rank`"
            )
        return self.judge

    def _matcher(self) -> Matcher:
        if not isinstance(self.judge, Matcher):
            raise PairlabError(
                "This model was not fitted to match records. "
                "Make one that is with `pairlab fit A B`"
            )
        return self.judge

    def _exporter(self, sources: ItemEncoder, targets: ItemEncoder) -> Scorer:
        if not self.scorer.factorised:
            raise PairlabError(
                f"The score of the head '{self.quality.head}' is no inner product, so it has no "
                "vectors to export. Use `rank`, or fit another head"
            )
        return self.scorer.over(sources, targets)

    @cached_property
    def exact(self) -> Scorer:
        """The scorer in float64, where a pair's score does not depend on what it is scored with."""
        return self.scorer.exact()


class MatchingModel(Model):
    """A model of two tables that is only its matcher. Its judge answers ``score`` and ``rank``.

    It has no Scorer and no items, since those would hold the records' ids and vectors.
    """

    def __init__(self, judge: Matcher, quality: Quality, training: dict[str, Any]) -> None:
        self.task, self.judge, self.quality, self.training = "matching", judge, quality, training

    def __repr__(self) -> str:
        first, second = (layout.size for layout in self._matcher().layouts)
        return f"<Model: matching, fitted on {first:,} × {second:,} records>"

    @property
    def sides(self) -> list[Items]:
        return [encoder for encoder in self._matcher().encoders if encoder]

    @property
    def items(self) -> list[str]:
        return self._matcher().data.targets.ids

    def _score(self, pairs: Any, targets: Any, vectors: Any, reading: Reading) -> pd.DataFrame:
        return matching.score(self._matcher(), pairs, targets, reading)

    def _rank(
        self, queries: Any, candidates: Any, top: int, vectors: Any, reading: Reading
    ) -> pd.DataFrame:
        return matching.rank(self._matcher(), queries, candidates, top, reading)

    def query_vectors(self, queries: Any = None, *, vectors: Any = None) -> np.ndarray:
        raise PairlabError("A matching model's judge has no vectors to export. Use `match`")

    candidate_vectors = query_vectors  # type: ignore[assignment]


@called_from("python")
def load(
    path: str | os.PathLike[str],
    encoder: Any = None,
    *,
    head: type | str | None = None,
    tables: Any = None,
) -> Model:
    """Open a saved model.

    ``encoder`` says where its encoder is now, if that has moved, or is the object that it was
    fitted with. ``head`` is the class of a head of your own, or its dotted path. ``tables``
    are the two that a matching model was fitted on, if they have moved or were DataFrames.
    """
    saved = store.load(Path(path), head)
    model = Model(**saved) if "scorer" in saved else MatchingModel(**saved)
    if tables is not None:
        model._matcher().use_tables(tables)
    if encoder is not None and model.sides:
        encoded = [side for side in model.sides if side.encoder]
        if not encoded:
            raise PairlabError("This model's items are ids, so it takes --vectors, not --encoder")
        if encoded[0].encoder != encoded[-1].encoder:  # Two tables, each with its own.
            encoded = [side for side in encoded if side.lacks_encoder] or encoded[:1]
        for side in encoded:
            side.use_encoder(encoder)
    return model
