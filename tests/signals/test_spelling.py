import numpy as np
import pytest
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

from pairlab.signals import spelling
from pairlab.signals.spelling import UNITS, Spelling, cosines, nearest

RNG = np.random.default_rng(0)
WORDS = ["".join(RNG.choice(list("abcdefgh"), 5)) for _ in range(40)]
TEXTS = [" ".join(RNG.choice(WORDS, RNG.integers(1, 6))) for _ in range(80)] + [""]


@pytest.mark.parametrize("unit", UNITS)
def test_cosines_and_neighbours_are_scikit_learns(unit, monkeypatch):
    monkeypatch.setattr(spelling, "CELLS", 500)
    counts = HashingVectorizer(alternate_sign=False, norm=None, **UNITS[unit]).transform(TEXTS)
    theirs = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    wanted = (theirs @ theirs.T).toarray()
    vectors = Spelling(TEXTS, unit).vectors
    values, lists = nearest(vectors, vectors, 10)
    assert values == pytest.approx(-np.sort(-wanted)[:, :10], abs=1e-5)
    assert cosines(vectors, vectors, lists) == pytest.approx(values, abs=1e-5)
    assert ((lists < 0) == (values == 0)).all()


def test_a_search_that_is_cut_short_finds_the_text_itself_with_exact_cosines():
    vectors = Spelling(TEXTS[:-1], "characters").vectors
    values, lists = nearest(vectors, vectors, 10, visits=40)
    assert values[:, 0] == pytest.approx(1, abs=1e-5)
    assert cosines(vectors, vectors, lists) == pytest.approx(values, abs=1e-5)
    assert (values != nearest(vectors, vectors, 10)[0]).any()


def test_unknown_words_lower_a_cosine_and_accents_do_not():
    known = Spelling(["cafe", "tea"], "words")
    found = nearest(known(["Café", "cafe xyzzy"]), known.vectors, 1)[0][:, 0]
    assert found[0] == pytest.approx(1) and found[1] < 0.7
