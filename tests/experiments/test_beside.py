"""`beside=DIR` adds a sweep's rows to an earlier table."""

import shutil

import pandas as pd
import pytest
from support import ROOT, TINY, sweep

from pairlab.common.errors import PairlabError
from pairlab.data.readers import taxonomy
from pairlab.experiments.beside import Beside
from pairlab.experiments.plan import Plan

GRID = [*TINY, "seed=0,1", "+tune.optimizer.lr=[0.01,0.1]", "logger=none"]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    out_dir = tmp_path_factory.mktemp("theirs")
    sweep(out_dir, *GRID, "head=cosine,bilinear")
    shutil.rmtree(out_dir / "records")
    return out_dir / "run"


def test_only_new_rows_train_and_the_others_are_copied_exactly(table, tmp_path, trained):
    before = contents(table)
    runs = sweep(tmp_path, *GRID, "head=bilinear,mahalanobis", f"beside={table}")
    assert {config["head"]["_target_"] for config in trained} == {"pairlab.heads.Mahalanobis"}
    assert contents(table) == before
    for name in ("runs.csv", "validation.csv", "tuning.csv"):
        theirs, both = (pd.read_csv(f / name, dtype=str) for f in (table, tmp_path / "run"))
        assert both.loc[both["beside"].notna(), theirs.columns].equals(theirs)
        assert set(both.loc[both["beside"].isna(), "head"]) == {"mahalanobis"}
    together = sweep(tmp_path / "together", *GRID, "head=mahalanobis")
    assert runs["mrr"].tolist()[4:] == together["mrr"].tolist()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("trainer.max_steps=9", "trainer.max_steps is 6 there, and 9"),
        ("encoder.dim=16", "encoder.dim is 32 there, and 16"),
        ("data.split=edges", "data.split is unseen there, and edges"),
        ("optimizer.lr=0.001", "made without optimizer.lr=0.001"),
        ("loss=softmax", "made without loss=softmax"),
        ("tune=null", "made without tune=null"),
        ("data=sick", "no run on data=sick"),
        ("seed=2", "no run to compare with .*seed=2"),
        ("head=cosine", "has all these runs already"),
        ("out_dir={table.parent}", "would write into"),
        ("beside={table.parent}", "has no runs.csv"),
    ],
)
def test_an_unfair_or_harmful_sweep_is_refused(table, tmp_path, trained, change, message):
    with pytest.raises(SystemExit, match=message):
        sweep(tmp_path, *GRID, "head=mlp", f"beside={table}", change.format(table=table))
    assert not trained and not list(tmp_path.iterdir())


def test_other_data_under_the_same_name_are_refused(tmp_path):
    path, grid = tmp_path / "pairs.csv", [*TINY, "logger=none", "data=file"]
    pairs = pd.DataFrame(taxonomy.edges()[:100], columns=["child", "parent"])
    pairs.to_csv(path, index=False)
    sweep(tmp_path, *grid, f"data.path={path}", "head=cosine")
    pairs[:-1].to_csv(path, index=False)
    with pytest.raises(SystemExit, match="file has data_hash"):
        sweep(tmp_path / "mine", *grid, f"data.path={path}", f"beside={tmp_path / 'run'}")


def test_a_table_without_its_protocol_has_that_of_its_experiment(tmp_path):
    (folder := tmp_path / "sick").mkdir()
    shutil.copy(ROOT / "results/sick/runs.csv", folder)
    plan = Plan([f"+experiment={folder.name}", "head=mrn", "task.queries=7", f"beside={folder}"])
    with pytest.raises(PairlabError, match=r"task.queries is 1000 there, and 7"):
        Beside(plan)
