import importlib
import re
from pathlib import Path

import pytest
from support import ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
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


def links(page):
    """Each local link, as a path and an anchor."""
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        yield (page.parent / path).resolve() if path else page, anchor


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """The names that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_local_links_resolve(page):
    for path, anchor in links(page):
        assert path.exists()
        assert not anchor or anchor in anchors(path), f"{path.name} has no #{anchor}"


def test_the_readme_lists_every_page():
    readme = ROOT / "README.md"
    assert set(PAGES) - {path for path, _ in links(readme)} == {readme}


def test_every_table_has_a_link_and_a_make_target():
    names = (path.stem for path in (ROOT / "conf/experiment").glob("*.yaml"))
    tables = set(filter(Path.exists, (ROOT / "results" / name / "table.md" for name in names)))
    assert tables <= {path for path, _ in links(ROOT / "docs/results.md")}
    made = set(re.findall(r"\w+", (ROOT / "Makefile").read_text()))
    assert {table.parent.name for table in tables} <= made
