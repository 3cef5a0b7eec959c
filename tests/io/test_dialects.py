"""Random tables, saved in random dialects, are read back whole."""

import bz2
import csv
import gzip
import io
import lzma
import random

import numpy as np
import pytest

from pairlab.io import Reading, read_labelled, read_pairs, read_vectors

WORDS = ["dog", "NA", "007", "7.0", "null", "café", "犬", "€", "-1", "#1", "=A1", "it's", "\\"]
WORDS += ['6"', '"so"', "a, b", "a,b", "x;y", "x|y", "tab\there", "source", "id"]


def names(rng, size):
    """None holds both a delimiter and a line end, which can look like two stray quotes."""
    phrases = [" ".join(rng.choices(WORDS, k=rng.randint(1, 3))) for _ in range(size)]
    return [phrase if rng.random() < 0.95 else 'two\n"lines"' for phrase in phrases]


def saved(rng, path, columns):
    """Write the columns, and return the options that the file needs."""
    delimiter = rng.choice(",;\t|")
    mark = rng.choice(".,")
    order = rng.sample(list(columns), len(columns))
    rows = [[rng.choice([str.lower, str.upper, str.title])(name) for name in order]]
    for row in zip(*(columns[name] for name in order), strict=True):
        rows.append([f"{c:.4f}".replace(".", mark) if isinstance(c, float) else c for c in row])
    if rng.random() < 0.3:
        first = rng.choice(["", "Unnamed: 0"])
        rows = [[index, *row] for index, row in zip([first, *range(len(rows))], rows, strict=False)]
    if rng.random() < 0.3:
        rows.insert(rng.randint(1, len(rows)), rng.choice([[], [""] * len(rows[0])]))
    if rng.random() < 0.3:
        rows = [["Exported in March"], [], *rows]

    text = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])
    end = rng.choice(["\n", "\r\n"])
    csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=end).writerows(rows)
    charset = rng.choice(["utf-8", "utf-8-sig", "utf-16", "utf-32", "utf-16-be", "gb18030"])
    data = text.getvalue().removesuffix(rng.choice(["", end])).encode(charset)
    path.write_bytes(rng.choice([bytes, bytes, gzip.compress, bz2.compress, lzma.compress])(data))
    return Reading(charset=charset if charset in ("utf-16-be", "gb18030") else None)


@pytest.fixture
def draws(tmp_path):
    return ((random.Random(seed), tmp_path / "table.csv") for seed in range(60))


def test_pairs(draws):
    for rng, path in draws:
        size = rng.randint(3, 40)
        source, target = rng.choice([("source", "target"), ("child", "parent")])
        labels = rng.choices([0, 1], k=size)
        columns = {source: names(rng, size), target: names(rng, size), "label": labels}
        pairs = read_pairs(path, saved(rng, path, columns))
        found = pairs.sources.names, pairs.targets.names, pairs.labels.tolist()
        assert list(found) == list(columns.values())


def test_vectors(draws):
    for rng, path in draws:
        ids = list(dict.fromkeys(names(rng, rng.randint(3, 40))))
        features = {name: [rng.gauss(0, 50) for _ in ids] for name in "xyz"}
        vectors = read_vectors(path, list(features), saved(rng, path, {"id": ids} | features))
        assert vectors.ids == ids
        np.testing.assert_allclose(vectors.matrix.T, list(features.values()), atol=1e-4)


def test_labelled_texts(draws):
    for rng, path in draws:
        size = rng.randint(3, 40)
        columns = {name: names(rng, size) for name in ("text", "label", "id")}
        table = read_labelled(path, saved(rng, path, columns))
        assert [table.items.names, table.labels, table.ids] == list(columns.values())
