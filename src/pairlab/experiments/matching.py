"""One run of the experiment ``matching``: ``match``'s recipe, or a baseline, on a public set."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from pairlab import matching
from pairlab.common.errors import PairlabError
from pairlab.data.splits import TEST
from pairlab.data.two_tables import TwoTables
from pairlab.fitting.matching import matching_model
from pairlab.matching.candidates import Candidates
from pairlab.matching.heads import train_fold_heads, tuned_fold_heads
from pairlab.matching.judge import ROUNDS, Judge, TrainingSet
from pairlab.matching.samples import Role
from pairlab.matching.signals import TF_IDF, Signal
from pairlab.scoring.acceptance import Acceptance
from pairlab.scoring.quality import Quality
from pairlab.tasks.base import Outcome
from pairlab.tasks.scorers import Settings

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
    With ``tuned``, the settings of an :class:`EncoderTuner`, the encoder trains too.
    """
    parts = data.split(settings["seed"])
    fold_heads = tuned_fold_heads if tuned else train_fold_heads if method == "judge" else None
    matcher = matching.fit(
        data, settings | (tuned or {}), parts, fold_heads=fold_heads, rounds=rounds
    )
    examples, candidates = matcher.examples, matcher.own_candidates
    assert examples
    if method == "tfidf":
        at = candidates.signals.index(TF_IDF)
        sample = examples.held_out[np.isin(examples.held_out.roles, [Role.LABELLED, Role.CLAIM])]
        held_out = sample.picks(sample.values[at])
        return Outcome(
            _measure(data, parts, examples, lambda pairs: candidates.evidence(pairs)[at], held_out)
        )

    def measure(judge: Judge) -> dict[str, float]:
        score = partial(judge.of_pairs, candidates, matcher.differences)
        return _measure(data, parts, examples, score, judge.acceptance)

    metrics = measure(matcher.judge()) | _shortlist(candidates, data.truth)
    if data.hold_out == "records":
        evaluation = matching.evaluate(matcher, data.known[parts == TEST])
        metrics["reported_precision"] = evaluation.accepted(evaluation.full_size).precision
    if method != "judge":
        return Outcome(metrics)
    if tuned:
        ablations = [name for name in ablations if name in ("rivals", "head")]
    for name in _wanted(ablations, examples, data):
        metrics[f"f1_without_{name}"] = measure(Judge.fit(examples, partial(_is_not, name)))["f1"]
    if settings["save_models"] and not tuned:
        quality = Quality.of_run(
            "judge", {name: metrics[name] for name in SHOWN if name in metrics}
        )
        return Outcome(metrics, model=matching_model(matcher, settings, quality))
    return Outcome(metrics)


def _wanted(ablations: Sequence[str], examples: TrainingSet, data: TwoTables) -> list[str]:
    known = sorted({"rivals", *(signal.family for signal in examples.signals)})
    if unknown := [name for name in ablations if name not in known]:
        raise PairlabError(f"There are no signals '{unknown[0]}'; choose from {', '.join(known)}")
    if data.known.labels.all():  # There is no F1 on labelled pairs.
        return []
    return [name for name in ablations if data.hold_out == "pairs" or name == "rivals"]


def _is_not(name: str, signal: Signal) -> bool:
    return signal.competitor is None if name == "rivals" else signal.family != name


def _measure(
    data: TwoTables, parts: np.ndarray, examples: TrainingSet, score: Score, held_out: Acceptance
) -> dict[str, float]:
    """On the labelled test pairs; and, for a split by record, against the whole second table."""
    samples, test = {}, data.known[parts == TEST]
    if not test.labels.all():
        samples[""] = Acceptance(np.nan_to_num(score(test.pairs)), test.labels == 1)
    if data.hold_out == "records" and data.truth is not None:
        candidates, sources = examples.candidates, _test_sources(data, test.pairs, examples.seed)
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
