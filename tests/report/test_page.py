import re

import pandas as pd
from support import TINY, sweep

from pairlab.cli.main import main
from pairlab.report.experiment import Experiment
from pairlab.report.tables import Table


def test_the_page_is_self_contained_and_keeps_names_as_text(tmp_path):
    runs = sweep(tmp_path, "+experiment=quick_divergence", *TINY, "head=cosine", "seed=0")
    runs.assign(head="<b>x</b>", note="<i>y</i>").to_csv(
        tmp_path / "quick_divergence/runs.csv", index=False
    )
    sweep(tmp_path, "+experiment=checks", "check=zero_set")
    main(["report", str(tmp_path)])
    html = (tmp_path / "report.html").read_text()
    assert (
        html.index("1 reproduced") < html.index("+experiment=quick_divergence") < html.index("<img")
    )
    assert "&lt;b&gt;x" in html and "<b>x" not in html and "<i>" not in html
    assert set(re.findall(r'(?:src|href)="(#|[^:"]*)', html)) == {"#", "data"}


def test_latex_escapes_names_and_symbols():
    text = Table("50% of α", pd.DataFrame({"d_acc": ["0.9 ± 0.1", "[a] & b"]})).latex()
    assert text.isascii() and r"d\_acc \\" in text and r"50\%" in text and r"{}[a] \& b" in text


def test_in_a_table_of_several_data_sets_each_note_names_its_own(tmp_path):
    runs = pd.DataFrame(
        {"data": ["big", "small"], "one_way_pairs": [6700, 293], "note": ["", "A stand-in."]}
    ).assign(head="cosine", d_acc=0.5, status="ok", changed="", error="")
    layout = {"split": None, "metrics": ["d_acc"], "tables": []}
    (table,) = Experiment(tmp_path, layout, [], runs).tables
    assert [note.partition(" test pairs")[0] for note in table.notes] == [
        "big: `d_acc` rests on 6,700",
        "small: A stand-in.",
        "small: `d_acc` rests on 293",
    ]
