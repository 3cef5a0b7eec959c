"""Folders of results with made-up runs, whose verdicts are known."""

import itertools

import pandas as pd

from pairlab.report.claims import check_claims


def save(folder, name, measure, seeds=10, **axes):
    """Add a run for each combination of ``axes``, with the columns that ``measure`` gives it."""
    axes["seed"] = range(seeds)
    rows = [dict(zip(axes, row, strict=True)) for row in itertools.product(*axes.values())]
    usual = {"status": "ok", "changed": "", "note": ""}
    runs = pd.DataFrame(usual | row | measure(**row) for row in rows)
    (folder / name).mkdir(exist_ok=True)
    if (path := folder / name / "runs.csv").exists():
        runs = pd.concat([pd.read_csv(path), runs])
    runs.to_csv(path, index=False)


def save_repeats(folder, experiment, measure, **axes):
    """The same, as the stress test's runs of ``experiment``."""
    marks = {"experiment": experiment, "repeat": experiment}
    save(folder, "robustness", lambda **row: marks | measure(**row), **axes)


def judged(folder):
    """Each claim, by its id."""
    return {claim.id: claim for paper in check_claims(folder) for claim in paper.claims}


def words(folder, claim):
    """A claim's verdict, and the word of its stress test."""
    found = judged(folder)[claim]
    return found.finding.verdict, found.stress
