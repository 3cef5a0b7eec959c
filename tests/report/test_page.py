import re
import shlex
import warnings
from html import unescape

import pandas as pd
from markdown_it import MarkdownIt
from support import TINY, sweep

from pairlab.cli.main import main
from pairlab.report.experiment import Experiment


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


def test_names_stay_text_in_the_table_and_the_figure(tmp_path):
    names = [r"$\foo$", "<script>", "a *b* [c](d) &amp; _e_ `f", "NA", "007", "x\ufffe"]
    (folder := tmp_path / "run").mkdir()
    runs = pd.DataFrame({"head": names}).assign(data="d", seed=0, d_acc=0.5, status="ok")
    runs.assign(changed="", error="", note="<img src=x>").to_csv(folder / "runs.csv", index=False)
    with warnings.catch_warnings(action="ignore"):  # The font has no U+FFFE.
        text = Experiment.load(folder).write()
    assert "<" not in text and (folder / "metrics.png").exists()
    cells = re.findall("<tr>\n<td>(.*)</td>", MarkdownIt().enable("table").render(text))
    assert list(map(unescape, cells)) == names


def test_a_report_keeps_the_sweeps_own_table_and_command(tmp_path):
    own = ["name=mine", "report.title=T", "report.note='a b'", "report.metrics=[mrr]"]
    first = sweep(tmp_path, *TINY, *own, "head=bilinear")
    table = (path := tmp_path / "mine/table.md").read_text()
    path.unlink()
    main(["report", str(tmp_path)])
    assert path.read_text() == table and table.startswith("# T\n\na b")
    command = re.search("<pre>python run.py (.*)</pre>", (tmp_path / "report.html").read_text())
    again = sweep(tmp_path / "again", *shlex.split(unescape(command[1])))
    assert (tmp_path / "again/mine/table.md").read_text() == table and again.mrr.equals(first.mrr)

    described = tmp_path / "mine/experiment.json"
    described.write_text(described.read_text().replace("pairlab.report.figures.bars", "os.abort"))
    assert not Experiment.load(tmp_path / "mine").complete
    main(["report", str(tmp_path)])
