import itertools

import pandas as pd

from pairlab.report.claims import check_claims, markdown
from pairlab.report.robustness import VARIANTS


def test_a_verdict_that_flips_says_so_in_its_row(tmp_path):
    """The role-aware head's lead turns into a loss at the higher rate."""
    lead = dict.fromkeys(VARIANTS, 0.5) | {"faster": -0.1}
    rows = [
        {"experiment": "role_ablation", "data": "hyperlex_random", "head": head, "seed": seed}
        | {"task.alpha": 1.0, "scale": "unit", "variant": variant, "status": "ok", "changed": ""}
        | {"d_acc": 0.4 + seed / 1e3 + lead[variant] * (head == "role_bregman"), "note": ""}
        | {"trace_acc": 0.7, "least_eigenvalue": 0.2, "neg_rate": 0.0}
        for head, seed, variant in itertools.product(
            ("bregman", "role_bregman"), range(3), VARIANTS
        )
    ]
    (tmp_path / "robustness").mkdir()
    pd.DataFrame(rows).to_csv(tmp_path / "robustness/runs.csv", index=False)
    lines = markdown(check_claims(tmp_path)).splitlines()
    row, rechecked = (line for line in lines if line.startswith("| D1 "))
    assert "“reproduced” flips to “not reproduced” at three times the learning rate." in row
    verdicts = [cell.strip() for cell in rechecked.split("|")[2:-1]]
    assert verdicts == ["reproduced", "reproduced", "not reproduced", "reproduced"]
    assert "flips" not in next(line for line in lines if line.startswith("| D4 "))
