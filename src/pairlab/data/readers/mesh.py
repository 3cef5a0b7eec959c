"""The subset of Medical Subject Headings that is used for taxonomy completion."""

from collections import defaultdict

import numpy as np

from pairlab.common.files import read_text
from pairlab.data.pairs import distinct
from pairlab.data.readers.download import Download
from pairlab.data.readers.sources import Source
from pairlab.data.taxonomy import TaxonomyData, with_new_terms

FOLDER = (
    "https://raw.githubusercontent.com/wullli/foodtaxo/"
    "5331b1505108b65f0cde0afdeafb33d2ef6e795e/data/mesh"
)
CHECKSUMS = {
    "mesh.desc": "74b4458b706cac77b6f6b3ec20b827bacd6c99c4ca2ce3add8b9872c2cfa8a1d",
    "mesh.taxo": "f2e1e0e0f29563a0fa54b9189f7b5da478ed12ec3d6a88770e54a00c7426c371",
    "mesh.terms": "7c73ca7cd24a65e9f3d737fe1376429a03574f7ea690e3cea862f87fbcbd9b0a",
    "mesh.terms.test": "9ee97e724d89681839dd9074901860acf52f6b31d0ba8b6e2dc796eefd6c3529",
    "mesh.terms.train": "f0f071f14f78495cca5c43e342e2358f0e4aadaaa8a678e1c023b7a79f4b05ae",
    "mesh.terms.validation": "b733fff31cbca175c9e1558d097ecbb7b31e16c8ef121de1f732e2954317bfd7",
}
SOURCE = Source(
    "mesh",
    terms="the US National Library of Medicine's",
    files=tuple(CHECKSUMS),
    downloads=tuple(Download(f"{FOLDER}/{name}", sha256) for name, sha256 in CHECKSUMS.items()),
)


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
