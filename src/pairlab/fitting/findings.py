"""Trials → a table and a verdict."""

from collections.abc import Sequence
from typing import Any

from pairlab.common.messages import count
from pairlab.fitting.problem import Measured, Problem
from pairlab.fitting.trials import TRACE, Trial, gain
from pairlab.model.quality import Quality

FEW = 30


def of_fit(problem: Problem, model: Trial, rivals: Sequence[Trial], more: list[str]) -> Quality:
    """One model beside the baseline and the controls."""
    rows = [_row(model.name, "model", model.test)]
    if model.share < 1:
        rows.append(_row(model.name, "head alone", model.alone))
    rows += [_row(rival.name, _kind(rival), rival.test) for rival in rivals]
    better, verdict = _verdict(problem, "The model", model, rivals)
    findings = [*verdict, *_mix(problem, model), *more]
    return Quality(model.name, better, f"{problem.title}:", rows, findings)


def of_comparison(problem: Problem, heads: Sequence[Trial], rivals: Sequence[Trial]) -> Quality:
    """Heads in the order of their validation scores, which alone decide the recommendation."""
    heads, rows = sorted(heads, key=lambda trial: -trial.val), []
    for trial in [*heads, *rivals]:
        row = _row(trial.name, "head" if trial in heads else _kind(trial), trial.test)
        row[f"val_{problem.metric}"] = trial.val
        if trial in heads and problem.comparable:
            row |= {"share": trial.share, "alone": trial.alone.metrics[problem.metric]}
        rows.append(row)
    best = heads[0]
    better, verdict = _verdict(problem, "It", best, rivals)
    findings = [f"Recommended: --head {best.name}, the best on validation data.", *verdict]
    if best.share == TRACE:
        findings[0] = (
            "Recommended: more data, or the untrained cosine. No head beat it on validation data; "
            f"{best.name} came first among equals."
        )
    close = [t.name for t in heads[1:] if not _beats(best, t) and not _beats(t, best)]
    if close:
        findings.append(f"The test cannot tell it from {', '.join(close)}.")
    if problem.comparable:
        findings.append(
            "Each head is mixed with the untrained cosine, as `fit` does it: 'share' is the head's "
            f"part, and 'alone' its test {problem.metric} without the cosine."
        )
    return Quality(best.name, better, f"{problem.title}:", rows, findings)


def _row(name: str, kind: str, test: Measured) -> dict[str, Any]:
    return {"head": name, "kind": kind, **test.metrics}


def _kind(rival: Trial) -> str:
    return "baseline" if rival.name in ("untrained", "chance") else "control"


def _beats(ours: Trial, theirs: Trial) -> bool:
    mean, half = gain(ours.test.each, theirs.test.each)
    return mean > half


def _verdict(
    problem: Problem, subject: str, model: Trial, rivals: Sequence[Trial]
) -> tuple[bool, list[str]]:
    metric, tested = problem.metric, len(model.test.each)
    unbeaten = [rival for rival in rivals if not _beats(model, rival)]
    rival = max(unbeaten or rivals, key=lambda trial: trial.test.metrics[metric])
    names = {"untrained": "the untrained baseline", "chance": "chance"}
    called = names.get(rival.name, f"the control {rival.name}")
    mean, half = gain(model.test.each, rival.test.each)
    margin = f"{metric} {mean:+.3f}" + f" ± {half:.3f} (95% interval)" * (tested > 1)
    if not unbeaten:
        others = ", the strongest of its rivals" * (len(rivals) > 1)
        lines = [f"{subject} beats {called}{others}: {margin}."]
    elif mean < -half:
        lines = [f"{subject} is worse than {called}: {margin}."]
    else:
        lines = [f"{subject} is no better than {called}, as far as this test shows: {margin}."]
    if tested < FEW:
        lines.append(f"A test of {count(tested, 'case')} says little. More data would help.")
    direction = {trial.name: trial.test.metrics.get("d_acc", 0) for trial in rivals}
    if direction.get("generality", 0) >= max(model.test.metrics.get("d_acc", 1), 0.6):
        lines.append("One number an item (the control generality) tells the direction as well.")
    return not unbeaten, lines


def _mix(problem: Problem, model: Trial) -> list[str]:
    if model.share == TRACE:
        directed = problem.task == "directed" and not model.scorer.symmetric
        return [
            "On validation data the head did not beat the untrained cosine, so the model ranks as "
            f"that does{', and uses the head only for direction' * directed}."
        ]
    if model.share < 1:
        return [
            f"Its score is {model.share:.0%} head and {1 - model.share:.0%} untrained cosine, "
            "the best mix on validation data."
        ]
    return []
