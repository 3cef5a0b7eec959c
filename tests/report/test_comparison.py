"""A rerun against a committed table, and new rows beside one, on made-up runs."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pairlab.cli.main import main
from pairlab.common.errors import PairlabError
from pairlab.report import Experiment, compare, validation, write_report

ABOUT = {"data": "d", "status": "ok", "changed": "", "error": "", "note": ""}
COMMITTED = {"mlp": [0.30, 0.31, 0.32], "cosine": [0.2, 0.2, 0.2], "signals": [0.4]}


def runs_of(heads, **columns):
    rows = [
        ABOUT | {"head": head, "seed": seed, "mrr": value, "d_acc": 0.5} | columns
        for head, values in heads.items()
        for seed, value in enumerate(values)
    ]
    return pd.DataFrame(rows)


def save(folder, *frames):
    folder.mkdir(parents=True)
    pd.concat(frames).to_csv(folder / "runs.csv", index=False)
    return folder


def verdicts(text):
    lines = [
        [cell.strip() for cell in line.split("|")] for line in text.splitlines() if "|" in line
    ]
    return [line[lines[0].index("verdict")] for line in lines[2:]]


@pytest.mark.parametrize(
    ("rerun", "expected"),
    [
        (COMMITTED, ["agrees"] * 3),
        ({"mlp": [0.339], "cosine": [0.2004], "signals": [0.4004]}, ["agrees"] * 3),
        ({"mlp": [0.341], "cosine": [0.203], "signals": [0.39]}, ["differs"] * 3),
        ({"mlp": [0.31, 0.31, 0.9]}, ["differs"]),  # Its own spread is no excuse.
        ({"mlp": [np.nan], "mine": [0.5]}, ["differs", "not committed"]),
    ],
)
def test_a_row_agrees_within_three_committed_standard_deviations(tmp_path, rerun, expected):
    old, new = save(tmp_path / "a", runs_of(COMMITTED)), save(tmp_path / "b", runs_of(rerun))
    assert verdicts(compare(new, old)) == expected


def test_without_seeds_on_either_side_a_change_is_unclear(tmp_path):
    old = save(tmp_path / "a", runs_of({"mlp": [0.3], "cosine": [0.2], "order": [0.3]}))
    new = save(tmp_path / "b", runs_of({"mlp": [0.31], "cosine": [0.2], "order": [0.5, 0.51]}))
    assert verdicts(compare(new, old)) == ["unclear", "agrees", "differs"]


def test_a_narrowed_rerun_meets_its_own_cell_and_nothing_is_written(tmp_path, capfd):
    cells = [runs_of({"mlp": [a, a + 0.01]}, alpha=a) for a in (0.0, 1.0)]
    save(tmp_path / "old/direction_weight", *cells)
    save(tmp_path / "old/sick", runs_of(COMMITTED))
    rerun = runs_of({"mlp": [1.0]}, alpha=1, changed="trainer=gpu")
    failed = runs_of({"order": [np.nan]}, alpha=1, status="failed")
    save(tmp_path / "new/direction_weight", rerun, failed)
    save(tmp_path / "new/mine", rerun)
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    main(["report", str(tmp_path / "new"), "--against", str(tmp_path / "old")])
    text = capfd.readouterr().out
    assert verdicts(text) == ["agrees", "failed"]
    assert "1 of the 2 committed rows" in text and "not compared: mine" in text
    for new, old in [("new/direction_weight", "old"), ("new", "old/direction_weight")]:
        assert verdicts(compare(tmp_path / new, tmp_path / old)) == ["agrees", "failed"]
    assert before == {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}


def test_changed_settings_and_data_are_shown_beside_the_verdict(tmp_path):
    old = save(tmp_path / "a", runs_of(COMMITTED, data_hash="1e5"))
    rerun = runs_of({"mlp": [0.1]}, changed="optimizer.lr=1", data_hash="10e4")
    text = compare(save(tmp_path / "b", rerun), old)
    assert verdicts(text) == ["differs"] and "optimizer.lr=1" in text
    assert "not the committed ones in d." in text and "committed ones" not in compare(old, old)


@pytest.mark.parametrize(
    ("runs", "message"),
    [
        (runs_of(COMMITTED).drop(columns="seed"), "no column 'seed'"),
        (runs_of(COMMITTED)[:0], "has no runs"),
        (runs_of({"mlp": ["0,3"]}), "'mrr' holds something that is no number"),
        (pd.concat([runs_of(COMMITTED)] * 2), "the same row and seed twice"),
    ],
)
def test_a_bad_table_is_named(tmp_path, runs, message):
    with pytest.raises(PairlabError, match=message):
        compare(save(tmp_path / "a", runs), tmp_path / "a")


def test_folders_with_nothing_in_common_are_refused(tmp_path):
    for name in ("a/x", "b/y"):
        save(tmp_path / name, runs_of(COMMITTED))
    with pytest.raises(PairlabError, match="has no experiment called x"):
        compare(tmp_path / "a", tmp_path / "b")
    with pytest.raises(PairlabError, match="holds no experiment"):
        compare(tmp_path / "a", tmp_path / "typo")


def test_a_new_row_is_paired_with_each_committed_row(tmp_path):
    mine = [0.35, 0.33, 0.39]
    folder = save(tmp_path / "a", runs_of(COMMITTED, beside="results/x"), runs_of({"mine": mine}))
    summary, differences = Experiment.load(folder).tables
    assert list(summary.cells["head"]) == [*COMMITTED, "mine"]
    found = differences.cells.set_index("committed")["mrr"]
    for head, values in COMMITTED.items():
        expected = stats.ttest_rel(mine, np.resize(values, 3)).confidence_interval()
        assert found[head][1:] == pytest.approx(tuple(expected))


def test_a_new_row_with_a_committed_name_and_one_seed_stays_apart(tmp_path):
    old = save(tmp_path / "old", runs_of(COMMITTED))
    new = save(tmp_path / "new", runs_of(COMMITTED, beside="old"), runs_of({"mlp": [0.33]}))
    summary, differences = Experiment.load(new).tables
    assert dict(summary.cells[["head", "runs"]].to_numpy())["mlp"] == "3"
    assert list(differences.text.iloc[0][["new", "mrr"]]) == ["mlp (new)", "+0.0300"]
    assert verdicts(compare(new, old)) == ["agrees"]  # The copied rows are no rerun.


def test_validation_curves_average_the_seeds_only_while_all_of_them_train(tmp_path):
    rows = [
        {"data": data, "head": head, "seed": seed, "step": step, "value": step / 100 + seed / 10}
        for data, head, seed, step in itertools.product("de", ["mlp", "$x$"], (0, 1), (10, 20, 30))
        if (seed, step) != (1, 30)
    ]
    rounds = pd.DataFrame(rows).assign(metric="mrr")
    first, second = validation.curves(rounds, ["data", "head"]).axes
    assert (first.get_title(), second.get_title(), first.get_ylabel()[-3:]) == ("d", "e", "mrr")
    lines, names = first.get_legend_handles_labels()
    assert names == ["mlp", "$x$"]
    assert lines[0].get_xydata() == pytest.approx(np.array([[10, 0.15], [20, 0.25]]))

    folder = save(tmp_path / "a", runs_of(COMMITTED))
    rounds.to_csv(folder / "validation.csv", index=False)
    write_report(folder)
    assert (folder / "validation.png").exists() and not (folder / "CLAIMS.md").exists()
