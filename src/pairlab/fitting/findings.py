"""Trials → a table and a verdict."""

from collections.abc import Sequence
from typing import Any

from pairlab.common.messages import count
from pairlab.fitting.problem import Baseline, Measured, Problem
from pairlab.fitting.trials import TRACE, Trial
from pairlab.metrics.intervals import difference
from pairlab.scoring.quality import Quality, verdict

FEW = 30


def of_fit(
    problem: Problem,
    model: Trial,
    baselines: Sequence[Baseline],
    more: list[str],
    other_encoder: Trial | None = None,
) -> Quality:
    """One model beside the baselines, the controls, and its head with the encoder not chosen."""
    rows = [_row(model.name, "model", model.test)]
    if model.share < 1:
        rows.append(_row(model.name, "head alone", model.alone))
    if other_encoder:
        kind = "tuned encoder" if other_encoder.tuned else "frozen encoder"
        rows.append(_row(model.name, kind, other_encoder.test))
    rows += [_row(baseline.name, baseline.kind, baseline.test) for baseline in baselines]
    better, findings = _conclusion("The model", model.test, baselines, problem.metric)
    findings += [*_mix(problem, model), *more]
    return Quality(model.name, better, f"{problem.title}:", rows, findings)


def of_comparison(
    problem: Problem, heads: Sequence[Trial], baselines: Sequence[Baseline], more: list[str]
) -> Quality:
    """Heads in the order of their validation scores, which alone decide the recommendation."""
    heads, rows, val = sorted(heads, key=lambda trial: -trial.val), [], f"val_{problem.metric}"
    for trial in heads:
        kind = "tuned encoder" if trial.tuned else "head"
        rows.append(_row(trial.name, kind, trial.test) | {val: trial.val})
        if problem.comparable:
            rows[-1] |= {"share": trial.share, "alone": trial.alone.metrics[problem.metric]}
    rows += [
        _row(baseline.name, baseline.kind, baseline.test) | {val: baseline.val}
        for baseline in baselines
    ]
    best = heads[0]
    recommendation = f"Recommended: --head {_flags(best)}, the best on validation data."
    if best.share == TRACE and not best.tuned:
        recommendation = (
            "Recommended: more data, or the untrained cosine. No head beat it on validation data; "
            f"{best.name} came first among equals."
        )
    better, findings = _conclusion("It", best.test, baselines, problem.metric)
    close = [
        _flags(trial)
        for trial in heads[1:]
        if not _beats(best.test, trial.test) and not _beats(trial.test, best.test)
    ]
    if close:
        findings.append(f"The test cannot tell it from {', '.join(close)}.")
    if problem.comparable:
        findings.append(
            "Each head is mixed with the untrained cosine, as `fit` does it: 'share' is the head's "
            f"part, and 'alone' its test {problem.metric} without the cosine."
        )
    if problem.comparable and any(trial.tuned for trial in heads):
        findings.append("With a tuned encoder, the cosine is that of the tuned vectors.")
    return Quality(best.name, better, f"{problem.title}:", rows, [recommendation, *findings, *more])


def _conclusion(
    subject: str, test: Measured, baselines: Sequence[Baseline], metric: str
) -> tuple[bool, list[str]]:
    """Whether ``test`` beats every baseline by more than chance, and that in words."""
    unbeaten = [baseline for baseline in baselines if not _beats(test, baseline.test)]
    baseline = max(unbeaten or baselines, key=lambda baseline: baseline.test.metrics[metric])
    gain = difference(test.each, baseline.test.each)
    among = ", the strongest of its baselines" if len(baselines) > 1 and not unbeaten else ""
    lines = [verdict(subject, baseline.called + among, metric, gain)]
    if len(test.each) < FEW:
        lines.append(
            f"A test of {count(len(test.each), 'case')} says little. More data would help."
        )
    direction = {baseline.name: baseline.test.metrics.get("d_acc", 0) for baseline in baselines}
    if direction.get("generality", 0) >= max(test.metrics.get("d_acc", 1), 0.6):
        lines.append(
            "The control `generality`, which looks at each item alone, gets the direction right "
            "at least as often."
        )
    return not unbeaten, lines


def _row(name: str, kind: str, test: Measured) -> dict[str, Any]:
    return {"head": name, "kind": kind, **test.metrics}


def _flags(trial: Trial) -> str:
    return f"{trial.name} --finetune" if trial.tuned else trial.name


def _beats(ours: Measured, theirs: Measured) -> bool:
    return difference(ours.each, theirs.each).low > 0


def _mix(problem: Problem, model: Trial) -> list[str]:
    cosine = "tuned cosine" if model.tuned else "untrained cosine"
    if model.share == TRACE:
        text = (
            f"On validation data the head did not beat the {cosine}, so the model ranks as "
            "that does"
        )
        if problem.task == "directed" and not model.trained.scorer.symmetric:
            text += ", and uses the head only for direction"
        return [f"{text}."]
    if model.share < 1:
        return [
            f"Its score is {model.share:.0%} head and {1 - model.share:.0%} {cosine}, "
            "the best mix on validation data."
        ]
    return []
