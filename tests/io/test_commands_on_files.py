"""The readers' decisions, as they reach a user through the commands."""

import io
import shlex

import numpy as np
import pandas as pd
import pytest

from pairlab import load
from pairlab.cli.main import main

ITEMS = [(f"{size} {tool}", tool) for tool in ("saw", "пила", "drill") for size in "abcdefghij"]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def command(line):
        status = main(shlex.split(line))
        printed = capsys.readouterr()
        assert not status, printed.err
        return printed.out

    return command


def test_a_model_reads_files_by_the_header_that_it_was_fitted_with(run):
    pairs = pd.DataFrame(ITEMS, columns=["product name", "tool"])
    pairs.assign(verdict="fits").to_csv("pairs.csv", index=False, encoding="cp1251")
    pairs.iloc[:, ::-1].to_csv("swapped.csv", encoding="cp1251")
    options = "--source 'product name' --target tool --label verdict --positive fits"
    report = run(f"fit pairs.csv {options} --charset cp1251 --encoder hashing --steps 2 --out m")
    assert "source 'product name'; target 'tool'; label 'verdict'" in report

    scores = pd.read_csv(io.StringIO(run("score m swapped.csv --charset cp1251")))
    assert list(zip(scores.source, scores.target, strict=True)) == ITEMS
    ranked = pd.read_csv(io.StringIO(run("rank m swapped.csv --charset cp1251 --top 1")))
    assert ranked.source.tolist() == [source for source, _ in ITEMS]


def test_row_numbers_do_not_give_the_labels_away(run):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 2)), columns=["x", "y"])
    noise.assign(id=noise.index.map("p{}".format), label=np.repeat(list("abc"), 100)).to_csv(
        "t.csv"
    )
    report = run("fit t.csv --task similarity --head mahalanobis --steps 2 --out m")
    assert "id 'id'; features 'x', 'y'; label 'label'" in report
    assert load("m").quality.table["auc"].between(0.4, 0.6).all()
