import bz2
import gzip
import io
import lzma
import zipfile
from datetime import date

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from pairlab.common.errors import PairlabError
from pairlab.io import LIMITS, Reading, read_names, read_pairs, read_taxonomy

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


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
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
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zip": zipped({"a/": "", "a/pairs.csv": CLEAN, "__MACOSX/a/._pairs.csv": "x"}),
    "markdown": "| source | target |\n|:--|---|\n" + "".join(f"| {a} | {b} |\n" for a, b in ROWS),
    "underlined header": CLEAN.replace("\n", "\n-----,=====\n", 1),
    "details above": "Exported by,Ann\nOn,Monday\n" + CLEAN,
    "two files joined, each with a bom": CLEAN.replace("007", "\ufeffsource,target\n007"),
    "index and numbered columns": pd.DataFrame(ROWS).to_csv(),
    "index read and saved again": FRAME.set_axis(["a", "b"], axis=1).reset_index().to_csv(),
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
    "source,target\nсобака,зверь\n".encode()
    + b"a\xff,b": "line 3: the text is not utf-8.*--charset",
    CLEAN.encode("utf-16-le"): "--charset",
    "source,target\nbeagle,#N/A\n": "line 2: 'target' holds the error #N/A",
    "source;target\na;b\n#BEZUG!;b\n": "line 3: 'source' holds the error #BEZUG!",
    '{"source": "a", "target": "#REF!"}': "line 1: 'target' holds the error #REF!",
    'source,target\n"open saw,saw\nred drill,drill\nclamp 6",clamp\n': "line 2: a quote is closed",
    "a,b\nc,b\nsource,target\nd,b\n": "line 3: 'source', 'target' looks like a header",
    "a,b\nc,d\nfrom,to\ne,f\n": "line 3: 'from', 'to' looks like a header",
    zipped({"a.csv": CLEAN, "b.csv": CLEAN}): "'a.csv', 'b.csv'. That format is not supported",
    zipped({"mimetype": "opendocument", "content.xml": ""}): "OpenDocument.*not supported",
    b"\x28\xb5\x2f\xfd\x00": "Zstandard.*not supported",
    gzip.compress(bytes(257) + b"ustar\0"): "tar archive.*not supported",
    FORMS["xz"][:-9]: "Cannot read",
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


def test_a_tsv_whose_stray_quotes_pair_up_keeps_every_row(tmp_path):
    rows = [('"open saw', "saw"), ("red drill", "drill"), ('clamp 6"', "clamp"), ("a", "b")]
    text = "source\ttarget\n" + "".join(f"{a}\t{b}\n" for a, b in rows)
    assert rows_of(written(tmp_path, text)) == rows


def test_a_quoted_text_may_run_over_lines(tmp_path):
    path = written(tmp_path, 'source,target\n"Hello, you\nand you",greeting\n')
    assert rows_of(path) == [("Hello, you\nand you", "greeting")]


@pytest.mark.parametrize("header", ["term,broader\n", "thing,kind\n", ""])
def test_a_pair_that_looks_like_a_header_loses_no_row(tmp_path, header):
    rows = [("beagle", "dog"), ("oak", "tree"), ("product", "category"), ("dog", "animal")]
    assert rows_of(written(tmp_path, header + "".join(f"{a},{b}\n" for a, b in rows))) == rows


@pytest.mark.parametrize("charset", ["utf-16-le", "utf-16-be", "cp1251", "shift_jis"])
def test_charset_names_any_encoding(tmp_path, charset):
    path = written(tmp_path, "source,target\nсобака,зверь\n".encode(charset))
    assert rows_of(path, charset=charset) == [("собака", "зверь")]
    assert read_names(path, "source", Reading(charset=charset)).names == ["собака"]


def test_a_wrong_charset_is_refused(tmp_path):
    path = written(tmp_path, CLEAN.encode("cp1252"))
    with pytest.raises(PairlabError, match="line 2: the text is not utf-8"):
        rows_of(path, charset="utf-8")
    for name in ("klingon", "hex"):
        with pytest.raises(PairlabError, match="which is no encoding"):
            rows_of(path, charset=name)


@pytest.mark.parametrize("name", ["€", "→", "β,犬", "①"])
def test_utf8_is_utf8_however_odd_it_looks(tmp_path, name):
    assert rows_of(written(tmp_path, f"source\ttarget\ndog\t{name}\n")) == [("dog", name)]


def test_notes_show_how_a_file_was_read(tmp_path, caplog):
    rows_of(written(tmp_path, (CLEAN + "tea,Drink.\n").encode("cp1252")))
    assert "read as Windows-1252, as in 'café crème' (line 2)" in caplog.text
    assert "'drink' and 'Drink.' count as two items" in caplog.text


def test_a_list_of_items_is_checked_like_a_table(tmp_path):
    with pytest.raises(PairlabError, match="line 2: holds the error #N/A"):
        read_names(written(tmp_path, "dog\n#N/A\n", "q.txt"), "source")
    packed = written(tmp_path, zipped({"q.csv": 'text\n"a, b"\n'}), "q.zip")
    assert read_names(packed, "source").names == ["a, b"]


@pytest.mark.parametrize(
    ("charset", "words"),
    [
        ("cp1250", "třešně meruňky hrušky řepa rajčata česnek čaj káva"),
        ("cp1250", "jabłka śliwki wiśnie żurawina ogórki mięso ryż sól"),
        ("cp1251", "яблоки груши вишня морковь чай кофе молоко хлеб"),
        ("cp1252", "æbler pærer grøntsager øl rødkål smør brød kød"),
        ("cp1252", "saw drill clamp hammer £5 naïve"),
        ("cp1254", "çilek üzüm şeftali soğan çay süt balık yoğurt"),
        ("cp932", "りんご 果物 野菜 飲み物 お茶 コーヒー 牛乳 みかん"),
    ],
)
def test_a_file_that_excel_saved_in_another_country(tmp_path, charset, words):
    text = "child;parent\r\n" + "".join(f"{word};food\r\n" for word in words.split())
    assert rows_of(written(tmp_path, text.encode(charset))) == [(w, "food") for w in words.split()]


def test_an_escape_in_a_workbook_is_its_character(tmp_path):
    content = workbook([["source", "target"], ["saw_x000D_", "a_x0020_b"], ["_x005F_x0041_", "c"]])
    assert rows_of(written(tmp_path, content)) == [("saw", "a b"), ("_x0041_", "c")]


def test_binary_ids_stay_distinct(tmp_path):
    frame = pd.DataFrame({"source": [b"\xff\x01", b"\xfe\x01"], "target": [b"a ", b"a"]})
    assert rows_of(written(tmp_path, frame.to_parquet())) == [("ff01", "6120"), ("fe01", "a")]


@pytest.mark.parametrize(("charset", "word"), [("mac_roman", "Gemüse"), ("iso8859_2", "Śliwki")])
def test_a_guess_that_garbles_the_words_is_refused(tmp_path, charset, word):
    with pytest.raises(PairlabError, match="Cannot tell the encoding"):
        rows_of(written(tmp_path, f"child;parent\n{word};food\n".encode(charset)))


def test_indented_rows_of_pairs_are_no_outline(tmp_path):
    found = read_taxonomy(written(tmp_path, "source,target\n  a,b\n  c,b\n  d,e\n"))
    assert found.related() == [("a", "b"), ("c", "b"), ("d", "e")]
