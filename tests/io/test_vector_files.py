import io

import numpy as np
import pandas as pd
import pytest

from pairlab.common.errors import PairlabError
from pairlab.io import Reading, read_vectors

IDS, MATRIX = ["007", "7", "NA"], [[0.25, -1.5, 3.0], [1.125, 2.0, 0.0], [4.0, 0.5, 1.0]]
FRAME = pd.DataFrame(MATRIX, pd.Index(IDS, name="id"), ["a", "b", "c"])
LISTS = pd.DataFrame({"id": IDS, "embedding": MATRIX})
GLOVE = FRAME.to_csv(sep=" ", header=False)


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
    "parquet index without a name": FRAME.rename_axis(None).to_parquet(),
    "row numbers": FRAME.reset_index().to_csv(),
    "row numbers, saved twice": FRAME.reset_index()
    .rename_axis("Unnamed: 0")
    .reset_index()
    .to_csv(),
    "row numbers before other ids": FRAME.rename_axis("sku_id").reset_index().to_csv(),
    "remarks that end in a number": FRAME.assign(kind="size 7").to_csv(),
    "glove": GLOVE,
    "word2vec": "3 3\n" + GLOVE.replace("\n", " \n"),
    "lists in cells": LISTS.to_csv(index=False),
    "numpy's lists": LISTS.assign(embedding=list(np.array(MATRIX))).to_csv(index=False),
    "lists of numpy's numbers": LISTS.assign(embedding=[*map(list, np.float32(MATRIX))]).to_csv(),
    "spaces after commas": FRAME.to_csv(header=False).replace(",", ", "),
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
    "id,a,b\nx,(1.5),2\ny,(2.5),2\n": r"line 2: 'a' is '\(1.5\)', which is not a plain number",
    'id,v\nx,"[0.1 ... 0.3]"\n': "line 2: number 2 is '...'",
    "id,a\n": "no rows below its header",
    "4 3\n" + GLOVE: "has 3 vectors, but its first line says 4",
    GLOVE + "x 0.5 0.5\n": "line 4: expected a word and 3 numbers",
    GLOVE + "x 0.5 0.5 0.5 0.5\n": "line 4: expected a word and 3 numbers",
    b"2 1\na \0\0\x80?b \0\0\0@": "binary format that is not supported|--charset",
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


def test_other_columns_than_the_models_are_refused_by_name():
    other = FRAME.set_axis(["price", "age", "size"], axis=1)
    with pytest.raises(PairlabError, match=r"fitted on 'a', 'b', 'c'.*--features price,age,size"):
        read_vectors(other, ["a", "b", "c"])
    for features in ("price,age,size", "price:size", ["price", "age", "size"]):
        vectors = read_vectors(other, ["a", "b", "c"], Reading(features=features))
        assert vectors.matrix.tolist() == MATRIX
    for unnamed in (pd.DataFrame(MATRIX, IDS), LISTS):
        assert read_vectors(unnamed, ["a", "b", "c"]).matrix.tolist() == MATRIX


@pytest.mark.parametrize(
    ("frame", "ids"),
    [
        (FRAME.set_axis([30, 10, 20]), ["30", "10", "20"]),
        (FRAME.reset_index(drop=True), ["0", "1", "2"]),
        (FRAME.set_axis(pd.RangeIndex(5, 8, name="sku")), ["5", "6", "7"]),
        (FRAME.set_axis([7, 9, 8]).rename_axis("sku").reset_index(), ["7", "9", "8"]),
        (FRAME.rename_axis("word").reset_index().set_axis([4, 2, 9]), IDS),
    ],
)
def test_parquet_is_read_as_its_dataframe_is(tmp_path, frame, ids):
    for source in (frame, written(tmp_path, frame.to_parquet())):
        vectors = read_vectors(source)
        assert (vectors.ids, vectors.matrix.tolist()) == (ids, MATRIX)


def test_a_feature_may_count_up_but_row_numbers_are_none():
    frame = pd.DataFrame({"id": list("abcdefghij"), "x": range(10), "line": range(1, 11)})
    assert read_vectors(frame).columns == ["x"]


def test_any_word_has_a_word_vector(tmp_path):
    words = [",", '"', "name", ". . .", "id", "1", ";", "--", "|"]
    vectors = read_vectors(written(tmp_path, "".join(f"{word} 0.5 -1e-3\n" for word in words)))
    assert (vectors.ids, vectors.matrix.shape) == (words, (9, 2))


def test_npy_is_called_unsupported(tmp_path):
    np.save(tmp_path / "v.npy", MATRIX)
    with pytest.raises(PairlabError, match="not supported, because it holds no ids"):
        read_vectors(tmp_path / "v.npy")
