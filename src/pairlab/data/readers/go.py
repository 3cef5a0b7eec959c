"""The Gene Ontology, or any other OBO file."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from pairlab.common.files import sha256
from pairlab.data.hierarchy import split_hierarchy
from pairlab.data.pairs import PairData
from pairlab.data.readers.sources import SOURCES
from pairlab.io import read_obo

SOURCE = SOURCES["go"]


def read(
    split: str,
    path: str | None = None,
    relations: Sequence[str] = ("is_a",),
    definitions: bool = False,
) -> PairData:
    """Child → parent pairs. The download is a moving release, so each run records which."""
    with nullcontext([Path(path)]) if path else SOURCE.open() as (file,):
        ontology = read_obo(file, relations, definitions)
        if ontology.outside and not path:  # A whole go-basic.obo refers to no other ontology.
            raise ValueError(f"{file.name} lacks some of its own terms, as a truncated file does")
    data = split_hierarchy(ontology.terms, ontology.edges, split)
    release = {"data_version": ontology.version, "data_sha256": sha256(file)[:12]}
    return replace(data, facts={**data.facts, **release})
