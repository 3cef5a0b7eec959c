"""A researcher's own package works without an edit to pairlab."""

import importlib
import json
import re
import sys
from pathlib import Path

import pandas as pd
import pytest
from support import ROOT, TINY, sweep

import pairlab
from pairlab import PairlabError
from pairlab.cli.main import main
from pairlab.data.readers import taxonomy
from pairlab.heads import Bilinear
from pairlab.tasks.outside import outside_source

FILES = {
    "theirs/__init__.py": "",
    "theirs/heads.py": """
import their_norms
from torch import nn
from pairlab.heads import Head

class Distance(Head):
    def __init__(self, dim, width=8):
        super().__init__()
        self.project = nn.Linear(dim, width)

    def encode_source(self, x):
        return self.project(x)

    encode_target = encode_source

    def combine(self, sources, targets):
        return their_norms.norm(sources - targets).sum(-1)
""",
    "their_norms.py": "def norm(x):\n    return x.abs()\n",
    "theirs/data.py": """
import numpy as np
from pairlab.data.hierarchy import split_hierarchy

def read():
    terms = {str(i): f"term {i}" for i in range(60)}
    return split_hierarchy(terms, [(str(i), str(i // 4)) for i in range(1, 60)])

class Letters:
    def __call__(self, texts):
        return np.array([[text.count(c) for c in "0123456789"] for text in texts], np.float32)
""",
    "conf/head/distance.yaml": "_target_: theirs.heads.Distance\nwidth: 4\n",
    "conf/data/theirs.yaml": "_target_: theirs.data.read\n",
    "conf/encoder/letters.yaml": "_target_: theirs.data.Letters\n",
}
PATH = "theirs.heads.Distance"


def forget():
    """As a new process would."""
    for name in [name for name in sys.modules if name.startswith("their")]:
        del sys.modules[name]
    importlib.invalidate_caches()


@pytest.fixture(autouse=True)
def package(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield
    forget()


def test_an_edit_gives_new_numbers_and_no_edit_the_old_record(tmp_path):
    def run():
        forget()
        flag = f"--config-dir={tmp_path / 'conf'}"
        mrr = sweep(tmp_path / "out", *TINY, "head=distance", flag).mrr[0]
        return mrr, len(list(tmp_path.glob("out/records/*.json")))

    first = run()
    assert run() == first
    head = tmp_path / "theirs/heads.py"
    head.write_text(head.read_text().replace("sources - targets", "sources + targets"))
    second = run()
    (tmp_path / "their_norms.py").write_text("def norm(x):\n    return x.relu()\n")
    third = run()
    assert len({first[0], second[0], third[0]}) == 3 and (first[1], third[1]) == (1, 3)


def test_code_that_was_edited_after_its_import_does_not_take_the_edits_name(tmp_path):
    importlib.import_module("theirs.heads")
    (tmp_path / "their_norms.py").write_text("def norm(x):\n    return x.relu()\n")
    names = []
    for _ in range(3):
        names.append(outside_source({"_target_": PATH}))
        forget()
    assert names[0] != names[1] == names[2]


def test_a_reader_and_an_encoder_run_and_are_saved(tmp_path):
    chosen = ["head=distance", "data=theirs", "encoder=letters", "trainer.max_steps=3"]
    runs = sweep(tmp_path / "out", *chosen, "save_models=true", f"--config-dir={tmp_path / 'conf'}")
    with pytest.raises(PairlabError, match="pass that object"):
        pairlab.load(runs.model[0], head=PATH).score("term 99", "term 1")
    encoder = importlib.import_module("theirs.data").Letters()
    scores = pairlab.load(runs.model[0], encoder, head=PATH).score(
        ["term 12", "21"], ["term 3"] * 2
    )
    assert scores.score[0] == scores.score[1] > 0


def test_a_head_fits_and_loads_only_when_named(tmp_path, capsys):
    pairs = pd.DataFrame(taxonomy.edges()[:40], columns=["source", "target"])
    kind = importlib.import_module("theirs.heads").Distance
    model = pairlab.fit(pairs, head=kind, encoder="hashing", steps=2)
    model.save(folder := tmp_path / "model")
    expected = model.score(pairs)
    assert pairlab.load(folder, head=kind).score(pairs).equals(expected)
    assert json.loads((folder / "model.json").read_text())["head"]["_target_"] == PATH

    forget()
    with pytest.raises(PairlabError, match=f"head='{PATH}'"):
        pairlab.load(folder)
    assert "theirs" not in sys.modules
    with pytest.raises(PairlabError, match="Bilinear does not fit the model"):
        pairlab.load(folder, head=Bilinear)
    main(["explain", str(folder), *pairs.iloc[0], "--json", "--head", PATH])
    assert json.loads(capsys.readouterr().out)["score"] == pytest.approx(expected.score[0])


@pytest.mark.parametrize("task", ["similarity", "crossmodal"])
def test_compare_takes_a_path_beside_a_name(task):
    table = pd.DataFrame({"a": [i % 3 + i / 99 for i in range(60)], "label": [0, 1, 2] * 20})
    tables, name = ([table], "mahalanobis") if task == "similarity" else ([table, table], "pls")
    found = pairlab.compare(*tables, task=task, heads=f"{PATH},{name}", steps=2)
    assert found.table.set_index("head").auc[PATH] > 0.7


@pytest.mark.parametrize(
    ("head", "message"),
    [
        ("nowhere.Head", "No module named 'nowhere'.*PYTHONPATH"),
        ("theirs.heads.Distanse", "no attribute 'Distanse'"),
        ("theirs.data.Letters", "must be a subclass of pairlab.heads.Head"),
    ],
)
def test_a_wrong_path_is_named(head, message):
    with pytest.raises(PairlabError, match=message):
        pairlab.fit([("a", "b")], head=head)


def test_the_example_in_the_docs_runs(tmp_path, monkeypatch, capsys):
    page = (ROOT / "docs/extending.md").read_text().partition("## A reader")[0]
    monkeypatch.chdir(tmp_path)
    for name, text in re.findall(r"```\w+\n# (\S+)\n(.*?)```", page, re.DOTALL):
        Path(name).parent.mkdir(parents=True)
        Path(name).write_text(text)
    importlib.invalidate_caches()
    pd.DataFrame(taxonomy.edges()[:20]).to_csv(
        "pairs.csv", header=["source", "target"], index=False
    )
    training = ["--encoder", "hashing", "--steps", "1"]
    small = [*TINY, "data=taxonomy", "seed=0,1", "~tune.datamodule"]
    main(["run", "+experiment=hyperlex", "head=cosine", "out_dir=results", *small])
    quick = {"run": small, "compare": training, "fit": training, "score": []}
    commands = [line.split() for line in re.findall(r"^pairlab (.*)", page, re.MULTILINE)]
    for command in commands:
        main(command + quick[command[0]])
    printed = capsys.readouterr().out
    assert {command[0] for command in commands} == set(quick)
    assert "2 runs, 0 done" in printed and "source,target,score" in printed
    table = Path("outputs/hyperlex/table.md").read_text()
    assert re.search(r"(?s)\| cosine.*\| manhattan.*paired.*\| manhattan[^|]*\| cosine", table)
    for name in re.findall(r"^\| `(\S+)` \|", page, re.MULTILINE):
        assert Path("outputs/hyperlex", name).exists()
