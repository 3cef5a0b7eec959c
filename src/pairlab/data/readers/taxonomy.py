"""A small everyday taxonomy that ships with the package. A language model wrote it."""

from dataclasses import replace
from pathlib import Path

from pairlab.common.files import read_text
from pairlab.data.hierarchy import split_hierarchy
from pairlab.data.pairs import PairData


def edges() -> list[tuple[str, str]]:
    """Child → parent pairs."""
    lines = read_text(Path(__file__).with_suffix(".txt")).splitlines()
    families = (line.split(": ") for line in lines)
    return [(child, parent) for parent, children in families for child in children.split(", ")]


def read(split: str = "unseen") -> PairData:
    """The taxonomy, with a fifth of its leaves or edges held out for the test."""
    pairs = edges()
    data = split_hierarchy({t: t for pair in pairs for t in pair}, pairs, split, (0.1, 0.2))
    return replace(data, note=f"The {len(pairs)} pairs of this taxonomy are model-written.")
