import io

import numpy as np
import pandas as pd
import pytest

from pairlab.common.errors import PairlabError
from pairlab.io.labelled import read_labelled
from pairlab.io.vectors import read_vectors

IDS, MATRIX = ["007", "7", "NA"], [[0.25, -1.5, 3.0], [1.125, 2.0, 0.0], [4.0, 0.5, 1.0]]
FRAME = pd.DataFrame(MATRIX, pd.Index(IDS, name="id"), ["a", "b", "c"])
LISTS = pd.DataFrame({"id": IDS, "embedding": MATRIX})


def npz(**arrays):
    np.savez(file := io.BytesIO(), **arrays)
    return file.getvalue()


def written(tmp_path, content):
    path = tmp_path / ("v.npz" if content[:2] == b"PK" else "v.csv")
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


FORMS = {
    "clean": FRAME.to_csv(),
    "decimal commas": FRAME.to_csv(sep=";", decimal=","),
    "decimal commas, no header": FRAME.to_csv(sep=";", decimal=",", header=False),
    "quoted decimal commas": FRAME.to_csv(decimal=","),
    "no header": FRAME.to_csv(header=False),
    "numbered columns": pd.DataFrame(MATRIX, IDS).to_csv(),
    "title": "Vectors\n\n" + FRAME.rename_axis("sku").to_csv(),
    "remarks and label": FRAME.assign(remarks="checked", label=1).to_csv(),
    "parquet index": FRAME.to_parquet(),
    "parquet lists": LISTS.to_parquet(),
    "json lists": LISTS.to_json(orient="records", lines=True),
    "npz": npz(ids=IDS, vectors=MATRIX),
    "npz, other names": npz(x=MATRIX, names=np.array(IDS, bytes)),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_vectors(tmp_path, form):
    vectors = read_vectors(written(tmp_path, FORMS[form]))
    assert (vectors.ids, vectors.matrix.tolist()) == (IDS, MATRIX)


@pytest.mark.parametrize(
    "source",
    [FRAME, FRAME.rename_axis(None), LISTS, (IDS, MATRIX), dict(zip(IDS, MATRIX, strict=True))],
)
def test_vectors_from_python(source):
    vectors = read_vectors(source)
    assert (vectors.ids, vectors.matrix.tolist()) == (IDS, MATRIX)


BAD = {
    "id,a,b\nx,1,2\ny,nan,2\n": "line 3: 'a' is 'nan', which is not a finite",
    "id,a,b\nx,1,1e99\n": "line 2: 'b' is '1e99', which is not a finite",
    "id,a,b\nx,1,2\ny,1\n": "line 3: 'b' is empty",
    "id,a,b\nx,1,2\ny,1,n/a\n": "line 3: 'b' is 'n/a', which is not a plain number",
    "id,a,b\nx,1,2\nx,1,3\n": "line 3: the id 'x' has another vector at .*line 2",
    "id;a\nx;1,234\n": "line 2: in '1,234', ',' may mark decimals or thousands",
    "id;a\nx;1.234\n": "line 2: in '1.234', '.' may mark decimals or thousands",
    "id;a\nx;0,5\ny;1.234\n": "line 3: '1.234' has another decimal mark than '0,5' on line 2",
    '{"id": "x", "v": [1, 2]}\n{"id": "y", "v": [1]}': "line 2: the vector has 1 number",
    '{"id": "x", "v": [1, null]}': "line 1: number 2 is empty",
    npz(ids=np.array(IDS, object), vectors=MATRIX): "Python objects, which are never loaded",
    npz(ids=IDS, vectors=MATRIX[:2]): r"3 ids, and vectors of shape \(2, 3\)",
    npz(ids=["x"], vectors=[[np.inf]]): "row 0: the vector of 'x' is not finite",
    npz(vectors=MATRIX): "holds the arrays 'vectors'",
    FORMS["npz"][:99]: "is not a whole .npz",
}


@pytest.mark.parametrize(("content", "message"), BAD.items(), ids=range(len(BAD)))
def test_bad_vectors_are_refused_with_their_place(tmp_path, content, message):
    with pytest.raises(PairlabError, match=message):
        read_vectors(written(tmp_path, content))


def test_a_models_columns_are_found_by_name():
    assert read_vectors(FRAME[["c", "a", "b"]], ["a", "b", "c"]).matrix.tolist() == MATRIX
    with pytest.raises(PairlabError, match="no column 'c'"):
        read_vectors(FRAME.rename(columns={"c": "d"}), ["a", "b", "c"])


@pytest.mark.parametrize(
    ("text", "names", "matrix"),
    [
        ("id,a,label\n5,0.5,x\n6,1.5,x\n", ["5", "6"], [[0.5], [1.5]]),
        ("a,b,label\n5,0.5,x\n6,1.5,x\n", ["1", "2"], [[5, 0.5], [6, 1.5]]),
        ("sku,a,label\nk1,0.5,x\nk2,1.5,x\n", ["k1", "k2"], [[0.5], [1.5]]),
        (",a,label\n0,0.5,x\n1,1.5,x\n", ["0", "1"], [[0.5], [1.5]]),
        ("label,review\nx,good\nx,bad\n", ["good", "bad"], None),
        ("id,text,stars,label\n1,good,5,x\n2,bad,1,x\n", ["good", "bad"], None),
    ],
)
def test_the_columns_of_a_labelled_table(tmp_path, text, names, matrix):
    table = read_labelled(written(tmp_path, text))
    assert (table.items.names, table.labels) == (names, ["x", "x"])
    assert (table.vectors and table.vectors.matrix.tolist()) == matrix
