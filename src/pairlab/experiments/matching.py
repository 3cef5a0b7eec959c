"""One run of the experiment ``matching``: ``match``'s recipe, or a rival, on a public set."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.data.modalities import TEST
from pairlab.data.two_tables import TwoTables
from pairlab.encoders.spec import make_encoder
from pairlab.matching.candidates import Candidates
from pairlab.matching.evaluation import Exam
from pairlab.matching.heads import prepare_lesson, train_fold_heads
from pairlab.matching.judge import ROUNDS, Lesson, PairJudge
from pairlab.matching.samples import Role
from pairlab.matching.signals import TF_IDF, FieldSignals, Signal
from pairlab.matching.tables import items_of
from pairlab.matching.training import model_of
from pairlab.model.model import Model
from pairlab.placing.tuned import tuned_fold_heads
from pairlab.scoring.acceptance import Acceptance
from pairlab.scoring.quality import Quality
from pairlab.tasks.base import Outcome
from pairlab.tasks.build import Settings, instantiate

PRECISION = 0.95
SHOWN = ("f1", "precision", "recall", "table_f1", "table_precision", "table_recall")
Score = Callable[[np.ndarray], np.ndarray]
"""From pairs ``(n, 2)`` to scores; a higher one is a likelier match."""


def run(
    settings: Settings,
    data: TwoTables,
    method: str,
    rounds: int = ROUNDS,
    ablations: Sequence[str] = (),
    tuned: Settings | None = None,
) -> Outcome:
    """``signals`` is the judge without the head, and ``tfidf`` one cosine with a threshold.

    For each of ``ablations``, a family of signals or ``rivals``, the judge is fitted again without
    it, on the same shortlist. Only the given split has them all; the others have ``rivals``.
    With ``tuned``, the settings of a :class:`Tuner`, the heads train along with the encoder.
    """
    parts = data.split(settings["seed"])
    fields = FieldSignals(data.sources, data.targets, data.fields)
    if tuned:
        lesson = prepare_lesson(settings | tuned, data, fields, parts, tuned_fold_heads)
        ablations = [name for name in ablations if name in ("rivals", "head")]
    else:
        fold_heads = train_fold_heads if method == "judge" else None
        lesson = prepare_lesson(settings, data, fields, parts, fold_heads)
    candidates = lesson.candidates
    if method == "tfidf":
        at = candidates.signals.index(TF_IDF)
        checked = lesson.checked[np.isin(lesson.checked.roles, [Role.LABELLED, Role.CLAIM])]
        held_out = checked.picks(checked.values[at])
        return Outcome(
            _measure(data, parts, lesson, lambda pairs: candidates.evidence(pairs)[at], held_out)
        )

    def measure(judge: PairJudge) -> dict[str, float]:
        score = partial(judge.of_pairs, candidates, lesson.differences)
        return _measure(data, parts, lesson, score, judge.acceptance)

    judge = PairJudge.fit(lesson, rounds=rounds)
    metrics = measure(judge) | _shortlist(candidates, data.truth)
    if data.hold_out == "records":
        test, others = data.known[parts == TEST], data.known[parts != TEST].positives
        exam = Exam(candidates, lesson.differences, judge, test, others)
        threshold = judge.acceptance.at_best_f1().threshold
        metrics["reported_precision"] = exam.picks(exam.full_size, judge).at(threshold).precision
    if method == "judge":
        for name in _wanted(ablations, lesson, data):
            without = PairJudge.fit(lesson, partial(_is_not, name), rounds)
            metrics[f"f1_without_{name}"] = measure(without)["f1"]
    if method == "judge" and settings["save_models"] and not tuned:
        seen = replace(data, known=data.known[parts != TEST])
        return Outcome(metrics, model=_model(settings, seen, lesson, metrics, rounds))
    return Outcome(metrics)


def _model(
    settings: Settings, data: TwoTables, lesson: Lesson, metrics: dict[str, float], rounds: int
) -> Model:
    """The judge that was tested, as a model that can ``match``."""
    encoder = make_encoder(instantiate(settings["encoder"]))
    items = items_of(data.sources, data.x, encoder), items_of(data.targets, data.y, encoder)
    row = {"method": "match", "kind": "judge"} | {m: metrics[m] for m in SHOWN if m in metrics}
    remark = "One run of an experiment, whose table compares it with its rivals."
    quality = Quality("joint_metric", False, "The run's test:", [row], [remark])
    return model_of(settings, data, items, lesson, quality, rounds)


def _wanted(ablations: Sequence[str], lesson: Lesson, data: TwoTables) -> list[str]:
    known = sorted({"rivals", *(signal.family for signal in lesson.signals)})
    if unknown := [name for name in ablations if name not in known]:
        raise PairlabError(f"There are no signals '{unknown[0]}'; choose from {', '.join(known)}")
    if data.known.labels.all():  # There is no F1 on labelled pairs.
        return []
    return [name for name in ablations if data.hold_out == "pairs" or name == "rivals"]


def _is_not(name: str, signal: Signal) -> bool:
    return signal.rival is None if name == "rivals" else signal.family != name


def _measure(
    data: TwoTables, parts: np.ndarray, lesson: Lesson, score: Score, held_out: Acceptance
) -> dict[str, float]:
    """On the labelled test pairs; and, for a split by record, against the whole second table."""
    samples, test = {}, data.known[parts == TEST]
    if not test.labels.all():
        samples[""] = Acceptance(np.nan_to_num(score(test.pairs)), test.labels == 1)
    if data.hold_out == "records" and data.truth is not None:
        candidates, sources = lesson.candidates, _test_sources(data, test.pairs, lesson.seed)
        pairs = candidates.pairs[np.isin(candidates.pairs[:, 0], sources)]
        missed = ~candidates.among(data.truth, pairs) & np.isin(data.truth[:, 0], sources)
        right = candidates.among(pairs, data.truth)
        samples["table_"] = Acceptance(np.nan_to_num(score(pairs)), right, int(missed.sum()))
    metrics: dict[str, float] = {}
    for prefix, picks in samples.items():
        best = picks.at(held_out.at_best_f1().threshold)
        strict = picks.at(held_out.at_precision(PRECISION).threshold)
        accepted = round(strict.share * len(picks.right))
        found = {"f1": best.f1, "precision": best.precision, "recall": best.recall}
        found["f1_error"] = _f1_error(picks, best.threshold)
        found["precision_at_95"] = strict.precision if accepted else np.nan
        found |= {"recall_at_95": strict.recall, "accepted_at_95": accepted}
        metrics |= {prefix + name: value for name, value in found.items()}
    return metrics


def _test_sources(data: TwoTables, test: np.ndarray, seed: int) -> np.ndarray:
    """Those of the test pairs, and as large a share of the sources that are in no known pair."""
    others = np.setdiff1d(np.arange(len(data.sources)), data.known.pairs[:, 0])
    drawn = np.random.default_rng(seed).permutation(others)[: round(data.test_share * len(others))]
    return np.union1d(test[:, 0], drawn)


def _f1_error(picks: Acceptance, threshold: float) -> float:
    """Half the 95% interval that the sampling of test pairs gives F1, by the delta method."""
    accepted = picks.confidence >= threshold
    found, wrong = (accepted & picks.right).sum(), (accepted != picks.right).sum() + picks.missed
    return float(1.96 * 2 * np.sqrt(found * wrong * (found + wrong)) / (2 * found + wrong) ** 2)


def _shortlist(candidates: Candidates, truth: np.ndarray | None) -> dict[str, float]:
    """The share of all true matches that the shortlist holds: whole, and cut to 10 a record."""
    if truth is None:
        return {}
    pairs = candidates.pairs
    found = {"shortlist_recall": pairs}
    for side, name in enumerate(("source", "target")):
        found[f"{name}_recall_at_10"] = pairs[candidates.places(side) < 10]
    return {name: float(candidates.among(truth, kept).mean()) for name, kept in found.items()}
