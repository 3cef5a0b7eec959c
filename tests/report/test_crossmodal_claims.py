"""The verdicts, on made-up runs whose outcome is known."""

import pytest
from made_up_runs import save, save_repeats, words

from pairlab.report.verdicts import stated

GRID = stated("crossmodal")["claims"]["C1"]["judge"]["grid"]
TRAINED = ["auc", "pauc", "hinge", "balanced_hinge"]
METRICS = ("auc", "rank1", "vr_at_1e-3")


@pytest.mark.parametrize(
    ("on_faces", "elsewhere", "control", "retuned", "c1", "c3"),
    [
        (0.9, 0.9, 0.5, 0.5, ("reproduced", "holds"), ("reproduced", "holds")),
        (0.9, 0.9, 0.95, 0.5, ("reproduced", "fades"), ("reproduced", "fades")),
        (0.9, 0.9, 0.5, 0.95, ("reproduced", "holds"), ("reproduced", "fades")),
        (0.9, 0.7, 0.5, 0.5, ("partly reproduced", "holds"), ("partly reproduced", "holds")),
        (0.7, 0.7, 0.5, 0.5, ("not reproduced", "fades"), ("not reproduced", "fades")),
    ],
)
def test_c1_and_c3_face_the_best_baseline(tmp_path, on_faces, elsewhere, control, retuned, c1, c3):
    def measure(data, method, seed, monitor=None):
        own = on_faces if data in GRID["faces"]["data"] else elsewhere
        others = retuned if monitor else {"pls": 0.8, "balanced_hinge": control}.get(method, 0.5)
        return dict.fromkeys(METRICS, (own if method in ("auc", "pauc") else others) + seed / 1e3)

    for name, part in GRID.items():
        save(tmp_path, name, measure, data=part["data"], method=TRAINED + part["baselines"])
        axes = {"data": part["data"], "method": ["pauc", *part["retuned"]], "monitor": METRICS[1:]}
        save_repeats(tmp_path, name, measure, **axes)
    assert (words(tmp_path, "C1"), words(tmp_path, "C3")) == (c1, c3)


@pytest.mark.parametrize(
    ("skewed", "balanced", "expected"),
    [
        (0.89, 0.7, ("reproduced", "holds")),
        (0.89, 0.9, ("reproduced", "fades")),
        (0.8, 0.7, ("partly reproduced", "holds")),
        (0.6, 0.7, ("not reproduced", "fades")),
    ],
)
def test_c2_needs_a_small_fall_and_a_lead(tmp_path, skewed, balanced, expected):
    def measure(study, method, seed):
        at_the_end = {"auc": skewed, "balanced_hinge": balanced}.get(method, 0.7)
        return {"auc": 0.9 if study == "ratio_1" else at_the_end}

    save(tmp_path, "solver_stability", measure, study=["ratio_1", "ratio_1000"], method=TRAINED)
    assert words(tmp_path, "C2") == expected


@pytest.mark.parametrize(
    ("slow", "eigenvalue", "verdict"),
    [(0.22, 0.1, "reproduced"), (0.5, 0.1, "partly reproduced"), (0.22, -0.1, "not reproduced")],
)
def test_c4_needs_progress_and_a_definite_matrix(tmp_path, slow, eigenvalue, verdict):
    def measure(study, method, seed):
        batch, step = (int(name.rpartition("_")[2]) for name in (study, method))
        traced = {"objective": slow if step == 1 else 0.2, "first_objective": 1.0}
        about = {"batch": batch, "step_size": step, "cpu_seconds": 1.0}
        return traced | about | {"min_eigenvalue": eigenvalue}

    rule = stated("crossmodal")["claims"]["C4"]["judge"]
    save(tmp_path, "solver_stability", measure, study=rule["studies"], method=rule["methods"])
    assert words(tmp_path, "C4")[0] == verdict
