"""The subset of Medical Subject Headings that is used for taxonomy completion."""

from collections import defaultdict

import numpy as np

from pairlab.common.files import read_text
from pairlab.data.pairs import distinct
from pairlab.data.readers.sources import SOURCES
from pairlab.data.taxonomy import TaxonomyData, with_new_terms

SOURCE = SOURCES["mesh"]


def read() -> TaxonomyData:
    """The held-out leaves, to be placed among the training terms.

    The published split holds out inner terms too. Their children are joined to the nearest
    training ancestors, and they are no queries.
    """
    with SOURCE.open() as paths:
        lines = {n: read_text(p).splitlines() for n, p in zip(SOURCE.files, paths, strict=True)}
        keys = [line.split("\t")[0] for line in lines["mesh.terms"]]
        texts: dict[str, list[str]] = {}
        for key, line in zip(keys, lines["mesh.desc"], strict=True):
            texts.setdefault(key, line.split("\t"))
        train, val, test = (
            {keys[int(row)] for row in lines[f"mesh.terms.{part}"]}
            for part in ("train", "validation", "test")
        )
        parents = defaultdict(set)
        for parent, child in (line.split("\t") for line in lines["mesh.taxo"]):
            parents[child].add(parent)
    inner = set().union(*parents.values())
    above = {term: _nearest(term, parents, train) for term in texts}
    test = {term for term in test - inner - train if above[term]}
    val = {term for term in val - inner - train - test if above[term]}
    ids = {term: number for number, term in enumerate(sorted(train | val | test))}
    train_edges, val_edges, test_edges = (
        distinct(np.array([(ids[term], ids[parent]) for term in part for parent in above[term]]))
        for part in (train, val, test)
    )
    names = [texts[term][0] for term in ids]
    descriptions = [" ".join(texts[term][1].split()) for term in ids]
    return with_new_terms(names, descriptions, train_edges, val_edges, test_edges)


def _nearest(term: str, parents: dict[str, set[str]], train: set[str]) -> set[str]:
    """The training terms that ``term`` reaches by going up through held-out terms only."""
    seen, waiting = {term}, [term]
    while waiting:
        new = parents[waiting.pop()] - seen
        seen |= new
        waiting += new - train
    return (seen - {term}) & train
