"""Runs of the experiments ``linking``, ``dedupe`` and ``precision``, over whole tables."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from pairlab import matching
from pairlab.common.errors import PairlabError
from pairlab.data.two_tables import OneTable, TwoTables, entities
from pairlab.experiments import splink_baseline
from pairlab.io import FieldKind, Matches, Records
from pairlab.matching.candidates import labels_of
from pairlab.matching.duplicates import group_records
from pairlab.matching.groups import components, pair_counts
from pairlab.tasks.base import Outcome
from pairlab.tasks.scorers import Settings

KEPT = {"all": 1.0, "half": 2 / 3, "none": 0.5}  # The share of its entities that each table keeps.
SPLINK = {"splink": 0.5, "splink_90": 0.9}
COSINE = 0.5  # Above it, the baseline takes a mutual best pair in one table for duplicates.


def link(settings: Settings, data: TwoTables, method: str, overlap: str = "all") -> Outcome:
    """With no known pair. With ``overlap``, half of each table's matches are taken out, or all."""
    data, estimates = _overlapping(data, overlap, settings["seed"]), {}
    assert data.truth is not None
    if method == "judge":
        matcher = matching.fit(replace(data, known=data.known[np.arange(0)]), settings)
        shortlist = matching.shortlist(matcher)
        pairs = shortlist.pairs[shortlist.accepted]
        if len(pairs):
            estimates = {"reported_precision": matcher.judge().estimates.default.precision}
    elif method == "tfidf":
        pairs = _mutual_best(data.sources, data.targets)[0]
    else:
        pairs = _splink(method, settings["seed"], data.sources, data.targets)
    figures = _figures(_right(pairs, data.truth), len(pairs), len(data.truth))
    accepted = len(np.unique(pairs[:, 0])) / len(data.sources)
    return Outcome(figures | estimates | {"accepted": accepted})


def dedupe(settings: Settings, data: OneTable, method: str, rows: str = "all") -> Outcome:
    """With ``rows="distinct"``, each group keeps one row, so that there are no duplicates."""
    if rows not in ("all", "distinct"):
        raise PairlabError(f"rows is '{rows}'; it must be all or distinct")
    records, truth = data.records, data.truth
    if rows == "distinct":
        kept = np.unique(truth, return_index=True)[1]
        records, truth = _taken(records, kept), truth[kept]
    if method == "judge":
        groups = group_records(records, seed=settings["seed"])[0]
    elif method == "tfidf":
        pairs, cosines = _mutual_best(records, records)
        groups = components(pairs[cosines > COSINE], len(records))
    else:
        groups = components(_splink(method, settings["seed"], records), len(records))
    accepted = float((np.bincount(groups)[groups] > 1).mean())
    return Outcome(_figures(*pair_counts(groups, truth)) | {"accepted": accepted})


def precision(settings: Settings, data: TwoTables, known: int | str, asked: float) -> Outcome:
    """From ``known`` true matches drawn at random, or ``all``: by default, and as ``asked``."""
    assert data.truth is not None
    matches = np.random.default_rng(settings["seed"]).permutation(data.truth)
    matches = matches if known == "all" else matches[: int(known)]
    matcher = matching.fit(
        replace(data, known=Matches("", matches, np.ones(len(matches), int))), settings
    )
    shortlist, estimates = matching.shortlist(matcher), matcher.judge().estimates
    metrics = {"asked": asked, "recall": 0.0}
    for prefix, estimate in (("default_", estimates.default), ("", estimates.at_precision(asked))):
        if estimate and len(pairs := shortlist.pairs[shortlist.confidence >= estimate.threshold]):
            found = _figures(_right(pairs, data.truth), len(pairs), len(data.truth))
            found |= {"reported_precision": estimate.precision, "reported_least": estimate.least}
            metrics |= {prefix + name: value for name, value in found.items()}
    return Outcome(metrics)


def _right(pairs: np.ndarray, truth: np.ndarray) -> int:
    return int((labels_of(pairs, truth, np.ones(len(truth))) == 1).sum())


def _figures(right: int, accepted: int, true: int) -> dict[str, float]:
    if not true:
        return {}
    return {
        "f1": 2 * right / (accepted + true),
        "precision": right / max(accepted, 1),
        "recall": right / true,
    }


def _overlapping(data: TwoTables, overlap: str, seed: int) -> TwoTables:
    if overlap not in KEPT:
        raise PairlabError(f"overlap is '{overlap}'; choose from {', '.join(KEPT)}")
    assert data.truth is not None
    first, second = entities(data.truth, len(data.sources), len(data.targets))
    draws = np.random.default_rng(seed).random(len(first) + len(second))
    i, j = draws[first] < KEPT[overlap], draws[second] >= 1 - KEPT[overlap]
    truth = data.truth[i[data.truth[:, 0]] & j[data.truth[:, 1]]]
    return replace(
        data,
        sources=_taken(data.sources, np.flatnonzero(i)),
        targets=_taken(data.targets, np.flatnonzero(j)),
        truth=np.c_[i.cumsum()[truth[:, 0]], j.cumsum()[truth[:, 1]]] - 1,
        x=None,
        y=None,
    )


def _taken(records: Records, rows: np.ndarray) -> Records:
    def of(values: list) -> list:
        return [values[row] for row in rows.tolist()]

    cells = {name: of(column) for name, column in records.cells.items()}
    return replace(records, ids=of(records.ids), cells=cells, digests=of(records.digests))


def _splink(method: str, seed: int, *tables: Records) -> np.ndarray:
    if method not in SPLINK:
        raise PairlabError(f"method is '{method}'; choose from judge, tfidf, {', '.join(SPLINK)}")
    pairs, chance = splink_baseline.predict(*tables, seed=seed)
    return pairs[chance >= SPLINK[method]]


def _mutual_best(sources: Records, targets: Records) -> tuple[np.ndarray, np.ndarray]:
    """The pairs that are each other's closest, and their cosine.

    It is that of character 3-gram TF-IDF: the mean of the whole record's and the first text's.
    """
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sparse_dot_topn import sp_matmul_topn

    tables = sources, targets
    whole = [" ".join(cells) for t in tables for cells in zip(*t.cells.values(), strict=True)]
    first = [cell for t in tables for cell in t.cells[t.fields(FieldKind.TEXT)[0]]]
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), dtype=np.float32)
    vectors = sparse.hstack(list(map(vectorizer.fit_transform, (whole, first))), format="csr")
    x, y = vectors[: len(sources)], vectors[len(sources) :]
    forward = sp_matmul_topn(x, y.T.tocsr(), 2)
    if sources is targets:
        forward.setdiag(0)
    backward = forward if sources is targets else sp_matmul_topn(y, x.T.tocsr(), 1)
    best, back = (np.asarray(found.argmax(1)).ravel() for found in (forward, backward))
    rows = np.flatnonzero(back[best] == np.arange(len(best)))
    return np.c_[rows, best[rows]], forward.max(1).toarray().ravel()[rows] / 2
