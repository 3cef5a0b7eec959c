import importlib
import re

import pandas as pd
import pytest
from support import ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
REFERENCE = (ROOT / "docs/reference.md").read_text()


@pytest.mark.parametrize("package", ["", ".heads", ".losses", ".metrics", ".optim", ".homogeneous"])
def test_every_public_name_has_a_docstring_and_is_in_the_reference(package):
    module = importlib.import_module(f"pairlab{package}")
    (section,) = (part for part in REFERENCE.split("\n## ") if f"`pairlab{package}`\n" in part)
    listed = set(re.findall(r"`(\w+)`", section))
    assert set(module.__all__) - listed <= {"PairlabError"}  # The page opens with that one.
    assert [name for name in module.__all__ if not getattr(module, name).__doc__] == []
    rows = re.findall(r"^\| ([^|]*`[^|]*) \|", section, re.MULTILINE)
    assert {name for row in rows for name in re.findall(r"`(\w+)`", row)} <= set(module.__all__)


def test_the_example_in_the_reference_trains():
    scope = {}
    exec(re.search(r"```python\n(.*?)```", REFERENCE, re.DOTALL)[1], scope)
    assert scope["head"].source.weight.grad.abs().sum() > 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_local_links_resolve(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readmes_figures_are_those_of_the_runs():
    def row(*means):
        return "| " + " | ".join(f"{mean:.3f}" for mean in means) + " |"

    readme, results = (ROOT / "README.md").read_text(), ROOT / "results"
    placed = pd.concat(pd.read_csv(results / name / "runs.csv") for name in ("texeval", "mesh"))
    for method, name in (("judge", "`place`"), ("signals", "trains no network")):
        runs = placed[placed["method"] == method].groupby("data", sort=False)
        assert f"{name} {row(*runs['hits_at_1'].mean())}" in readme
    matched = pd.read_csv(results / "matching/runs.csv")
    runs = matched.query("method == 'judge' and split == 'published'").groupby("data")
    assert f"`match` {row(*runs['f1'].mean())}" in readme
