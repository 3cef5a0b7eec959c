"""One run of the experiment ``matching``: ``match``'s recipe, or a baseline, on a public set."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from pairlab import matching
from pairlab.common.errors import PairlabError
from pairlab.data.splits import TEST
from pairlab.data.two_tables import TwoTables
from pairlab.matching import Extras
from pairlab.matching.candidates import Candidates, folds_of
from pairlab.matching.heads import train_fold_heads, tuned_fold_heads
from pairlab.matching.judge import ROUNDS, TreeJudge
from pairlab.matching.matcher import Judge
from pairlab.matching.samples import Role, Sampler, covers_look_alikes
from pairlab.matching.signals import TF_IDF, FieldSignals, Signal
from pairlab.model.model import MatchingModel
from pairlab.scoring.acceptance import Acceptance
from pairlab.scoring.quality import Quality
from pairlab.tasks.base import Outcome
from pairlab.tasks.scorers import Settings

PRECISION = 0.95
EXTRAS = {
    "judge": None,
    "signals": Extras(False, False, False),
    "with_head": Extras(True, True, True),
}
FAMILIES = ("competitors", "spelling", "codes", "numbers", "differences", "encoder", "head")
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
    """``judge`` is the default recipe, and ``tfidf`` one cosine with a threshold.

    ``signals`` never uses the encoder or the head, and ``with_head`` always does. For each of
    ``ablations``, a family of signals or ``competitors``, the trees are fitted again without it,
    on the same shortlist. Only the given split has them all; the others have ``competitors``.
    With ``tuned``, the settings of an :class:`EncoderTuner`, the encoder trains too.
    """
    parts, seed = data.split(settings["seed"]), settings["seed"]
    if method == "tfidf":
        return Outcome(_tf_idf(data, parts, seed))
    matcher = matching.fit(
        data,
        settings | (tuned or {}),
        parts,
        extras=EXTRAS["with_head" if tuned else method],
        fold_heads=tuned_fold_heads if tuned else train_fold_heads,
        rounds=rounds,
    )
    examples, candidates = matcher.examples, matcher.own_candidates

    def measure(judge: Judge) -> dict[str, float]:
        score = partial(judge.of_pairs, candidates, answers=data.answers)
        strict = judge.estimates.at_precision(PRECISION)
        thresholds = judge.estimates.default.threshold, strict.threshold if strict else np.inf
        return _measure(data, parts, candidates, seed, score, *thresholds)

    metrics = measure(matcher.judge()) | _shortlist(candidates, data.truth)
    metrics["uses_encoder"] = float(matcher.extras.encoder)
    if data.hold_out == "records":
        estimate = matcher.judge().estimates.default
        metrics |= {"reported_precision": estimate.precision, "reported_least": estimate.least}
    if method != "judge":
        return Outcome(metrics)
    if tuned:
        ablations = [name for name in ablations if name in ("competitors", "head")]
    for name in _wanted(ablations, data):
        if examples and any(not _is_not(name, signal) for signal in examples.signals):
            without = TreeJudge.fit(examples, partial(_is_not, name))
            metrics[f"f1_without_{name}"] = measure(without)["f1"]
    if settings["save_models"] and not tuned:
        shown = {name: metrics[name] for name in SHOWN if name in metrics}
        model = MatchingModel(matcher, Quality.of_run("judge", shown), {"seed": seed})
        return Outcome(metrics, model=model)
    return Outcome(metrics)


def _tf_idf(data: TwoTables, parts: np.ndarray, seed: int) -> dict[str, float]:
    signals = FieldSignals(data.sources, data.targets, data.fields)
    candidates, seen = (
        Candidates(signals, folds_of(data.sources.digests, seed)),
        data.known[parts != TEST],
    )
    sampler, at = Sampler(candidates, seen.positives), candidates.signals.index(TF_IDF)
    if covers_look_alikes(candidates, seen):
        sample = sampler.listed(seen)
    else:
        sample = sampler.full_size(seen.positives, data.known.pairs[parts == TEST])
        sample = sample[np.isin(sample.roles, [Role.LABELLED, Role.CLAIM])]
    held_out = sample.picks(sample.values[at])
    thresholds = held_out.at_best_f1().threshold, held_out.at_precision(PRECISION).threshold
    return _measure(
        data, parts, candidates, seed, lambda pairs: candidates.compute(pairs)[at], *thresholds
    )


def _wanted(ablations: Sequence[str], data: TwoTables) -> list[str]:
    if unknown := [name for name in ablations if name not in FAMILIES]:
        raise PairlabError(
            f"There are no signals '{unknown[0]}'; choose from {', '.join(FAMILIES)}"
        )
    if data.known.labels.all():  # There is no F1 on labelled pairs.
        return []
    return [name for name in ablations if data.hold_out == "pairs" or name == "competitors"]


def _is_not(name: str, signal: Signal) -> bool:
    return signal.competitor is None if name == "competitors" else signal.family != name


def _measure(
    data: TwoTables,
    parts: np.ndarray,
    candidates: Candidates,
    seed: int,
    score: Score,
    threshold: float,
    strict_threshold: float,
) -> dict[str, float]:
    """On the labelled test pairs; and, for a split by record, against the whole second table."""
    samples, test = {}, data.known[parts == TEST]
    if not test.labels.all():
        samples[""] = Acceptance(np.nan_to_num(score(test.pairs)), test.labels == 1)
    if data.hold_out == "records" and data.truth is not None:
        sources = _test_sources(data, test.pairs, seed)
        pairs = candidates.pairs[np.isin(candidates.pairs[:, 0], sources)]
        missed = ~candidates.among(data.truth, pairs) & np.isin(data.truth[:, 0], sources)
        right = candidates.among(pairs, data.truth)
        samples["table_"] = Acceptance(np.nan_to_num(score(pairs)), right, int(missed.sum()))
    metrics: dict[str, float] = {}
    for prefix, picks in samples.items():
        best = picks.at(threshold)
        strict = picks.at(strict_threshold)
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
