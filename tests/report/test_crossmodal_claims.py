"""The verdicts, on made-up runs whose outcome is known."""

import itertools

import pandas as pd
import pytest

from pairlab.papers.crossmodal import claims
from pairlab.report.verdicts import NOT_REPRODUCED, PARTLY, REPRODUCED, NotRun, Results

TRAINED = ["auc", "pauc", "hinge", "balanced_hinge"]
GRID = {"toy": {"data": ["a", "b"], "baselines": ["cca", "pls"]}}


def results(folder, experiment, measure, **axes):
    rows = [dict(zip(axes, row, strict=True)) for row in itertools.product(*axes.values())]
    runs = pd.DataFrame(row | measure(**row) for row in rows).assign(status="ok", changed="")
    (folder / experiment).mkdir()
    runs.to_csv(folder / experiment / "runs.csv", index=False)
    return Results(folder)


@pytest.mark.parametrize(
    ("a", "b", "verdict"), [(0.9, 0.9, REPRODUCED), (0.9, 0.7, PARTLY), (0.7, 0.7, NOT_REPRODUCED)]
)
def test_c1_and_c3_face_the_best_baseline(tmp_path, a, b, verdict):
    def measure(data, method, seed):
        own = {"a": a, "b": b}[data]
        value = {"auc": own, "pauc": own, "pls": 0.8}.get(method, 0.5) + seed / 100
        return dict.fromkeys(("auc", "rank1", "vr_at_1e-3"), value)

    methods = [*TRAINED, "cca", "pls"]
    found = results(tmp_path, "toy", measure, data="ab", method=methods, seed=range(3))
    assert claims.beats_earlier_methods(found, GRID, 3).verdict == verdict
    assert claims.partial_auc_competes(found, GRID, 0.02, 3).verdict == verdict
    with pytest.raises(NotRun, match="3 of 10 seeds"):
        claims.beats_earlier_methods(found, GRID, 10)


@pytest.mark.parametrize(
    ("skewed", "verdict"), [(0.89, REPRODUCED), (0.8, PARTLY), (0.6, NOT_REPRODUCED)]
)
def test_c2_needs_a_small_fall_and_a_lead(tmp_path, skewed, verdict):
    def measure(study, method, seed):
        return {"auc": 0.9 if study == "ratio_1" else skewed if method == "auc" else 0.7}

    axes = {"study": ["ratio_1", "ratio_9"], "method": TRAINED, "seed": range(3)}
    found = results(tmp_path, "solver_stability", measure, **axes)
    assert claims.copes_with_imbalance(found, 1, 9, 0.02, 3).verdict == verdict


@pytest.mark.parametrize(
    ("slow", "eigenvalue", "verdict"),
    [(0.22, 0.1, REPRODUCED), (0.5, 0.1, PARTLY), (0.22, -0.1, NOT_REPRODUCED)],
)
def test_c4_needs_progress_and_a_definite_matrix(tmp_path, slow, eigenvalue, verdict):
    def measure(study, method, seed):
        traced = {"objective": slow if method == "slow" else 0.2, "first_objective": 1.0}
        about = {"batch": 8, "step_size": 1 if method == "slow" else 10, "cpu_seconds": 1.0}
        return traced | about | {"min_eigenvalue": eigenvalue}

    axes = {"study": ["batch_8"], "method": ["slow", "fast"], "seed": range(3)}
    found = results(tmp_path, "solver_stability", measure, **axes)
    finding = claims.solver_is_stable(found, axes["method"], axes["study"], 0.9, 0.02, 3)
    assert finding.verdict == verdict
