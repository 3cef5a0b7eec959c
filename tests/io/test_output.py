import csv
import json

import pandas as pd
import pytest
from openpyxl import load_workbook

from pairlab.common.errors import PairlabError
from pairlab.io import read_names, write_table

NAMES = ["=1+1", "<script>", r"$\foo$", "007", "NA", 'say "a", b', "two\nlines", "#N/A", "é😀"]
NAMES += ["_x0041_", "a\u2028b", "a\tb"]
NOT_XML = ["\ufffe", "\uffff", "\x1b"]
NUMBERS = [3e-12, 0.25, -1234.5678, 1e-300, 2e20]


def read_back(path):
    """With other readers than pairlab's."""
    if path.suffix == ".xlsx":
        header, *rows = load_workbook(path).active.iter_rows()
        assert all(cell.data_type != "f" for row in rows for cell in row)
        return [{h.value: cell.value for h, cell in zip(header, row, strict=True)} for row in rows]
    if path.suffix == ".parquet":
        return pd.read_parquet(path).to_dict("records")
    if path.suffix == ".jsonl":
        return [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t" if path.suffix == ".tsv" else ","))


@pytest.fixture(params=[".csv", ".tsv", ".jsonl", ".parquet", ".xlsx"])
def path(tmp_path, request):
    return tmp_path / f"out{request.param}"


def test_text_stays_text(path):
    names = NAMES if path.suffix == ".xlsx" else [*NAMES, *NOT_XML, "a\rb"]
    write_table(pd.DataFrame({"=source": names, "score": 0.25}), path)
    guard = "'" if path.suffix in (".csv", ".tsv") else ""
    assert [row[f"{guard}=source"] for row in read_back(path)] == [guard + names[0], *names[1:]]


def test_no_name_is_a_formula_and_each_is_read_back(path):
    formulas = ["=1+1", "@SUM(A1)", "+A1", "-1+1", "-cmd|x", "'=1+1"]
    others = ["-5", "+44 20 7946 0000", "-1e-05", "-", "'tis", "_x000D_"]
    write_table(pd.DataFrame({"source": formulas + others, "target": "t", "n": -0.5}), path)
    assert read_names(path, "source").names == formulas + others
    if path.suffix in (".csv", ".tsv"):
        assert [row["source"] for row in read_back(path)] == [f"'{f}" for f in formulas] + others


def test_numbers_keep_their_digits(path):
    write_table(pd.DataFrame({"source": "a", "probability": NUMBERS}), path)
    assert [float(row["probability"]) for row in read_back(path)] == NUMBERS


def test_a_missing_value_is_empty(path):
    frame = pd.DataFrame({"a": ["x", None], "b": [float("nan"), 1], "c": None, "d": [True, False]})
    write_table(frame, path)
    first, second = read_back(path)
    assert all(pd.isna(cell) or cell == "" for cell in (second["a"], first["b"], first["c"]))


@pytest.mark.parametrize("name", NOT_XML)
def test_what_xlsx_cannot_hold_is_refused(tmp_path, name):
    with pytest.raises(PairlabError, match=rf"U\+{ord(name):04X}.*Write CSV"):
        write_table(pd.DataFrame({"source": [name]}), tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


def test_an_unknown_format_is_refused(tmp_path):
    with pytest.raises(PairlabError, match="must be a file that ends in"):
        write_table(pd.DataFrame({"source": ["a"]}), tmp_path / "out.pdf")
