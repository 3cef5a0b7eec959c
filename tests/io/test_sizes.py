"""Huge inputs get a short refusal, in little memory."""

import bz2
import csv
import gzip
import io
import lzma
import tracemalloc
import zipfile

import pytest
from openpyxl import Workbook

from pairlab.common.errors import PairlabError
from pairlab.io import LIMITS, load, read_pairs, read_vectors


@pytest.mark.parametrize("packer", [gzip, bz2, lzma], ids=lambda module: module.__name__)
def test_a_file_that_unpacks_past_the_limit_is_never_held(tmp_path, monkeypatch, packer):
    monkeypatch.setitem(LIMITS, "bytes in a table", 60_000_000)
    (path := tmp_path / "pairs").write_bytes(packer.compress(b"a" * 999_999 + b"\n") * 100)
    tracemalloc.start()
    try:
        with pytest.raises(PairlabError, match="over the limit of 60,000,000 bytes"):
            load(path)
        assert tracemalloc.get_traced_memory()[1] < 30_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("template", "repeated"),
    [
        ("source,target\n%s,b\n", "a"),
        ('source,target\n"%s",b\n', "a" * 999 + "\n"),
        ('{"source": "%s", "target": "b"}\n', "a"),
        ("source,target\n%s\n", ","),
    ],
    ids=["cell", "cell of many lines", "json", "many cells"],
)
def test_twenty_million_characters_are_refused(tmp_path, template, repeated):
    (path := tmp_path / "p.csv").write_text(template % (repeated * (20_000_000 // len(repeated))))
    before = csv.field_size_limit()
    with pytest.raises(PairlabError, match=r"line \d: .*over the limit") as refusal:
        read_pairs(path)
    assert len(str(refusal.value)) < 300
    assert csv.field_size_limit() == before


def test_a_row_numbered_past_excels_last_is_refused(tmp_path):
    book = Workbook()
    for row in (["source", "target"], ["a", "b"]):
        book.active.append(row)
    book.save(file := io.BytesIO())
    with zipfile.ZipFile(file) as old, zipfile.ZipFile(tmp_path / "p.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'<row r="2"', b'<row r="2000000000"'))
    with pytest.raises(PairlabError, match="past Excel's limit of 1,048,576 rows"):
        read_pairs(tmp_path / "p.xlsx")


def test_ten_thousand_columns_are_found_by_name(tmp_path):
    names = [f"f{i}" for i in range(10_000)]
    numbers = ",".join(f"{i}.5" for i in range(10_000))
    (path := tmp_path / "v.csv").write_text(f"id,{','.join(names)}\na,{numbers}\n")
    assert read_vectors(path, names[::-1]).matrix[0, :2].tolist() == [9999.5, 9998.5]
    with pytest.raises(PairlabError, match="has no column 'other'") as refusal:
        read_vectors(path, [*names, "other"])
    assert len(str(refusal.value)) < 400
