"""One contract for every signal of a directed pair, and a naive formula for the main ones."""

from dataclasses import replace

import numpy as np
import pytest

from pairlab.data.graph import Graph
from pairlab.data.taxonomy import with_new_terms
from pairlab.encoders.text import HashingEncoder
from pairlab.placing import TrainingTaxonomy
from pairlab.placing.signals import parent_signals
from pairlab.signals import directed
from pairlab.signals.directed import DirectedSignals, Evidence
from pairlab.signals.entries import Entries, Words
from pairlab.signals.mentions import Mentions
from pairlab.signals.paths import STEPS, random_walk
from pairlab.signals.weighted import Summands, of_known
from pairlab.tasks.directed.baseline import SignalsBaseline

SIZE = 60
RNG = np.random.default_rng(0)
WORDS = ["".join(RNG.choice(list("abcdefghijklmn"), 6)) for _ in range(SIZE)]
EDGES = np.array([(i, (i - 1) // 3) for i in range(1, SIZE)] + [(30, 2), (41, 7)])
NAMES = [f"{WORDS[i]} {WORDS[(i - 1) // 3]}" if i > 19 else WORDS[i] for i in range(SIZE)]
TEXTS = [f"a kind of {NAMES[i // 3]} with {WORDS[i * 7 % SIZE]}" for i in range(SIZE)]
IS_VAL, IS_TEST = np.isin(EDGES[:, 0], range(20, SIZE, 7)), np.isin(EDGES[:, 0], range(22, SIZE, 7))
DATA = with_new_terms(NAMES, TEXTS, EDGES[~IS_VAL & ~IS_TEST], EDGES[IS_VAL], EDGES[IS_TEST])
DATA = DATA.encoded(HashingEncoder(64))
ENTRIES = Entries.of(DATA)
SIGNALS = DirectedSignals(ENTRIES, EDGES)


def as_new(signals, terms):
    """Every signal of the judge and of the baseline, with NaN for the terms that are hidden."""
    terms = np.array(terms)
    everything, hidden = np.tile(np.arange(SIZE), (len(terms), 1)), signals.subtrees(terms)
    found = parent_signals(Evidence(signals, signals.known[terms], terms, hidden), everything)
    return {name: np.where(hidden.toarray(), np.nan, values) for name, values in found.items()}


def summands(signals, terms):
    terms = np.array(terms)
    return Summands(of_known(signals, terms)).at(np.tile(np.arange(SIZE), (len(terms), 1)))


def assert_same(first, second):
    assert first.keys() == second.keys()
    for name in first:
        assert first[name] == pytest.approx(second[name], abs=2e-3, nan_ok=True), name


def test_every_signal_is_finite_and_says_something():
    terms = range(1, SIZE)
    visible = SIGNALS.subtrees(np.array(terms)).toarray() == 0
    constant = set()
    judged = {name: values[visible] for name, values in as_new(SIGNALS, terms).items()}
    for name, values in (judged | summands(SIGNALS, terms)).items():
        assert np.isfinite(values).all(), name
        if np.ptp(values) == 0:
            constant.add(name)
    # These need synonyms, other names, a missing description, or more terms than neighbours.
    lacking = ("in_synonym", "starts_name", "query_described", "_floor")
    assert all(name.endswith(lacking) for name in constant), constant


@pytest.mark.parametrize("term", [4, 30, 59], ids=["inner", "two parents", "leaf"])
def test_a_known_term_looks_the_same_wherever_it_stands(term):
    moved = np.r_[EDGES[EDGES[:, 0] != term], [(term, 19 if term < 58 else 5)]]
    assert_same(as_new(SIGNALS, [term]), as_new(SIGNALS.with_edges(moved), [term]))


@pytest.mark.parametrize("signals_of", [as_new, summands])
def test_no_signal_reads_the_order_of_the_rows_or_the_other_queries(signals_of):
    order = np.random.default_rng(1).permutation(SIZE)
    place = np.argsort(order)
    shuffled = signals_of(DirectedSignals(ENTRIES[order], place[EDGES]), place[[33, 5, 8]])
    alone = signals_of(SIGNALS, [5])
    assert_same(alone, {name: values[1:2, place] for name, values in shuffled.items()})


def test_changing_a_test_answer_changes_no_signal():
    test = np.c_[DATA.test.pairs[:, 0], DATA.test.pairs[::-1, 1]]
    other = with_new_terms(NAMES, TEXTS, DATA.train.pairs, DATA.val.pairs, test)
    found = []
    for data in (DATA, replace(other, features=DATA.features)):
        taxonomy, baseline = TrainingTaxonomy(data), SignalsBaseline(data)
        sources, queries = taxonomy.test_terms, taxonomy.test.queries
        evidence = Evidence(
            taxonomy.signals, queries.entries, queries.own, queries.hidden(taxonomy.signals)
        )
        lists = np.tile(np.arange(len(taxonomy.terms)), (len(sources), 1))
        found.append(
            parent_signals(evidence, lists) | {"sum": baseline.listed(sources, lists).numpy()}
        )
    assert_same(*found)


def test_the_childrens_signals_are_their_formulas(monkeypatch):
    monkeypatch.setattr(directed, "NEIGHBOURS", 20)
    vectors = ENTRIES.parts()["text"] - ENTRIES.parts()["text"].mean(0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines, found = vectors @ vectors[59], as_new(SIGNALS, [59])
    best, floor = np.sort(cosines[:59])[[-1, -20]]
    for parent in range(20):
        children = [child for child, above in EDGES if above == parent and child != 59]
        weight = np.expm1((cosines[children] - floor).clip(min=0) / 0.1).sum()
        vote = 0.1 * np.log1p(weight) - (best - floor)
        assert found["children.text_vote"][0, parent] == pytest.approx(vote, abs=1e-4)
        mean = cosines[children].sum() / max(len(children), 1)
        assert found["children.text_mean"][0, parent] == pytest.approx(mean, abs=1e-4)


def test_the_walk_is_the_sum_of_the_transition_matrixs_powers():
    graph = Graph(EDGES, SIZE)
    links = (graph.parents + graph.children).toarray()
    step = links / links.sum(1, keepdims=True)
    wanted = sum(np.linalg.matrix_power(step, power + 1) for power in range(STEPS))
    walked = random_walk(graph, graph.pick(np.arange(SIZE))).toarray()
    assert walked == pytest.approx(wanted, abs=1e-5)


def test_the_rival_ranks_all_items_by_the_scores_that_it_gives_pairs():
    baseline, (sources, targets) = SignalsBaseline(DATA), DATA.test.pairs.T
    scores = baseline.listed(sources, np.tile(np.arange(SIZE), (len(sources), 1))).numpy()
    own = scores[np.arange(len(sources)), targets, None]
    scores[DATA.known.not_negatives(sources, np.arange(SIZE))] = np.inf
    ranks = baseline.ranks(DATA.test.pairs)
    assert ranks.tolist() == (1 + (scores < own).sum(1)).tolist()
    assert baseline.outcome(DATA.test, 100).metrics["mrr"] > 0.9  # A name ends in its parent's.


def test_mentions_are_whole_words_in_any_case_or_number():
    known = [Words("Teas"), Words("green tea"), Words("ea"), Words("drink", "", ["beverage"])]
    query = Words("iced green tea", "Iced green tea is a cold Beverage made of green teas")
    found = {kind: matrix.toarray()[0] for kind, matrix in Mentions(known)([query]).items()}
    assert found["ends_name"] == pytest.approx([1 / 3, 2 / 3, 0, 0])
    assert (found["whole_phrase"] > 0).tolist() == [False, True, False, True]
    assert found["in_description"].argmax() == 3
