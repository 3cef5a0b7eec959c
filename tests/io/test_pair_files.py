import gzip
import io
import json
from datetime import date

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook, load_workbook

from pairlab.common.errors import PairlabError
from pairlab.io.limits import LIMITS
from pairlab.io.names import read_names
from pairlab.io.output import write_table
from pairlab.io.pairs import read_pairs
from pairlab.io.reading import Reading

ROWS = [("café crème", "drink"), ("nut, salted", "snack"), ("007", "NA"), ("7.0", "drink")]
CLEAN = 'source,target\ncafé crème,drink\n"nut, salted",snack\n007,NA\n7.0,drink\n'
BODY = CLEAN.partition("\n")[2]
FRAME = pd.DataFrame(ROWS, columns=["source", "target"])


def workbook(*sheets):
    book, file = Workbook(), io.BytesIO()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def written(tmp_path, content, name="pairs.csv"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return tmp_path / name


def rows_of(path, known=None, fitted=None, **options):
    pairs = read_pairs(path, Reading(**options), known=known, fitted=fitted)
    return list(zip(pairs.sources.names, pairs.targets.names, strict=True))


FORMS = {
    "clean": CLEAN,
    "tabs": FRAME.to_csv(sep="\t", index=False),
    "semicolons": FRAME.to_csv(sep=";", index=False),
    "sep hint": "sep=;\n" + FRAME.to_csv(sep=";", index=False),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode()),
    "header case": " SOURCE , Target \n" + BODY,
    "blank rows": "\n" + CLEAN.replace("\n", "\n,\n  \n"),
    "title": "Snacks, March\n\n# exported\n" + CLEAN,
    "title and other names": "Snacks\n\nnarrow,broad\n" + BODY,
    "usual names": "child,parent\n" + BODY,
    "no header": BODY,
    "two files joined": CLEAN.replace("007", "source,target\n007"),
    "index column": FRAME.to_csv(),
    "other order": FRAME.assign(note="x")[["note", "target", "source"]].to_csv(index=False),
    "json lines": FRAME.to_json(orient="records", lines=True).replace('"7.0"', "7.0"),
    "json array": FRAME.to_json(orient="records", indent=1),
    "parquet": FRAME.to_parquet(),
    "xlsx": workbook(
        [["Notes"]], [["Title"], [], [None, "Source", "Target"], *[(None, *r) for r in ROWS]]
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_rows(tmp_path, form):
    assert rows_of(written(tmp_path, FORMS[form])) == ROWS


BAD = {
    "": "is empty",
    "source,target\n": "no rows below its header",
    "source,target\na,b\n\nc,\n": "line 4: 'target' is empty",
    'source,target\n"a\nb",c\n,d\n': "line 4: 'source' is empty",
    "source,target\nnut, salted,snack\n": "line 2: has more cells",
    'source,target\n"a,b\nc,d\n': "line 2: a quote is not closed",
    "a,b,c\nx,y,z\n": "needs a 'source' and a 'target' column",
    "source target\na b\n": "Separate them with commas",
    "source,Source,target\na,b,c\n": "2 columns named 'source'",
    "source,target,label\na,b,0.5\n": "line 2: 'label' is '0.5'; it must be 0 or 1",
    "source,target,split\na,b,holdout\n": "line 2: 'split' is 'holdout'",
    "source,target\na,b\0\n": "line 2: holds a NUL",
    '{"source": "a", "target": "b"}\n{"source": "a"': "line 2: not valid JSON",
    '{"source": ["a"], "target": "b"}': "line 1: 'source' is not a single name",
    '{"source": "\\ud800", "target": "b"}': "line 1: 'source' is not a single name",
    b"\xd0\xcf\x11\xe0old": "old or encrypted Excel",
    FORMS["parquet"][:200]: "not a whole Parquet file",
    FORMS["xlsx"][:900]: "not a whole xlsx file",
    workbook([["source", "target"], [date(2024, 9, 2), "gene"]]): "row 2: 'source' holds a date",
    workbook([["source", "target"], ["#N/A", "b"]]): "row 2: 'source' holds the error #N/A",
    workbook([["source", "target"]], [["source", "target"]]): "has tables on the sheets",
}


@pytest.mark.parametrize(("content", "message"), BAD.items(), ids=range(len(BAD)))
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(PairlabError, match=message):
        read_pairs(written(tmp_path, content))


@given(st.binary(max_size=8), st.integers(0, len(CLEAN)), st.sampled_from(["clean", "json lines"]))
def test_damage_never_gives_a_traceback(tmp_path_factory, noise, at, form):
    content = FORMS[form].encode()
    path = written(tmp_path_factory.mktemp("noise"), content[:at] + noise + content[at:])
    try:
        assert all(all(row) for row in rows_of(path))
    except PairlabError as error:
        assert str(path) in str(error)


def test_a_guess_about_the_header_is_told_and_can_be_overruled(tmp_path, caplog):
    path = written(tmp_path, "ant,insect\ncat,pet\n")
    assert rows_of(path) == [("cat", "pet")]
    assert "--no-header" in caplog.text
    assert len(rows_of(path, header=False)) == len(rows_of(path, known={"insect"})) == 2
    assert rows_of(path, source="INSECT", target="ant") == [("pet", "cat")]
    with pytest.raises(PairlabError, match="Did you mean 'insect'"):
        rows_of(path, source="insekt")


def test_labels_and_splits_in_any_spelling(tmp_path):
    text = "source;target;Label;Split\na;b;1,0;Train\nc;d;FALSE;dev\ne;f;1E+00;test\n"
    pairs = read_pairs(written(tmp_path, text))
    assert (pairs.labels.tolist(), pairs.splits.tolist()) == ([1, 0, 1], [0, 1, 2])


def test_a_tsv_may_hold_bare_quotes(tmp_path):
    path = written(tmp_path, 'source\ttarget\n"Hi" he said\t12" pipe\n')
    assert rows_of(path) == [('"Hi" he said', '12" pipe')]


def test_a_missing_value_in_a_dataframe_is_not_an_item():
    with pytest.raises(PairlabError, match=r"row 2: 'target' is empty.*keep_default_na"):
        read_pairs(pd.read_csv(io.StringIO(CLEAN)))


@pytest.mark.parametrize("limit", ["bytes in a table", "rows in a table", "characters in a name"])
def test_limits(tmp_path, monkeypatch, limit):
    monkeypatch.setitem(LIMITS, limit, 3)
    with pytest.raises(PairlabError, match=f"over the limit of 3 {limit}"):
        read_pairs(written(tmp_path, CLEAN))


def test_lists_of_items(tmp_path):
    items = [row[0] for row in ROWS]
    lines = written(tmp_path, "\r\n\r\n".join(items).encode("utf-16"), "q.txt")
    assert read_names(lines, "source").names == items
    assert read_names(lines, "source").at(1).endswith("line 3")
    assert read_names(written(tmp_path, CLEAN), "source").names == items
    assert read_names(written(tmp_path, '"a, b"\nc\n', "q.csv"), "source").names == ["a, b", "c"]


AWKWARD = ["=1+1", "<b>", "007", "NA", 'say "a", b', "two\nlines", "_x0041_", "é"]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl", ".parquet", ".xlsx"])
def test_output_keeps_names(tmp_path, suffix):
    path = tmp_path / f"out{suffix}"
    write_table(pd.DataFrame({"source": AWKWARD, "target": AWKWARD, "score": 0.25}), path)
    assert rows_of(path) == list(zip(AWKWARD, AWKWARD, strict=True))
    if suffix == ".xlsx":
        cells = list(load_workbook(path).active.iter_rows(min_row=2))
        assert {(row[0].data_type, row[2].value) for row in cells} == {("s", 0.25)}
    if suffix == ".jsonl":
        assert json.loads(path.read_text("utf-8").splitlines()[0])["score"] == 0.25


def test_output_that_a_format_cannot_hold_is_refused(tmp_path):
    with pytest.raises(PairlabError, match="control character"):
        write_table(pd.DataFrame({"source": ["\x1b"]}), tmp_path / "out.xlsx")
    with pytest.raises(PairlabError, match="must be a file that ends in"):
        write_table(FRAME, tmp_path / "out.pdf")
    assert not list(tmp_path.iterdir())
