"""Terms with names and descriptions, of which some are held out to be placed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pairlab.data.graph import Graph
from pairlab.data.hierarchy import ancestors
from pairlab.data.pairs import PairData, Split
from pairlab.data.relation import Relation
from pairlab.encoders import Encoder, Views, views

ANCESTORS = 100  # The most that a large hierarchy's terms may have, on average.


def full_text(name: str, description: str) -> str:
    """What an encoder reads of a term, besides its name alone."""
    return f"{name}: {description}" if description else name


@dataclass(frozen=True, kw_only=True, eq=False)
class TaxonomyData(PairData):
    """Child → parent pairs between terms.

    ``names`` is ``None`` where terms are known by their vectors alone. With ``described``, the
    features are the name's vector beside that of :func:`full_text`. Without ``hierarchy``, a
    parent's parent is no ancestor. With ``val_is_known``, the validation pairs join the taxonomy
    in which the test's terms are placed.
    """

    names: Sequence[str] | None
    descriptions: Sequence[str]
    synonyms: Sequence[Sequence[str]]
    described: bool
    hierarchy: bool = True
    val_is_known: bool = True

    def before_test(self) -> Split:
        """The edges and terms of the taxonomy in which the test's terms are placed."""
        if not self.val_is_known:
            return self.train
        pairs = np.concatenate([self.train.pairs, self.val.pairs])
        return Split(pairs, np.union1d(self.train.pool, self.val.pairs))

    def _views(self, encoder: Encoder) -> Views:
        if self.names is None:
            return ()
        read = views(encoder, self.names)
        if self.described:
            read += views(encoder, list(map(full_text, self.names, self.descriptions)))
        return read


def implied(edges: np.ndarray, size: int) -> Relation:
    """``edges``, and every pair of a term and an ancestor. No path runs along a cycle.

    Raises :class:`TooManyAncestors` for a graph that is too deep or too dense for a taxonomy.
    """
    most = max(1_000_000, ANCESTORS * size)
    closure = ancestors(Graph(edges, size).acyclic.edges, size, most)[0]
    return Relation(np.union1d(closure.keys, Relation.of(edges, size).keys), size)


def with_new_terms(
    names: Sequence[str],
    descriptions: Sequence[str],
    train: np.ndarray,
    val: np.ndarray,
    test: np.ndarray,
    val_is_known: bool = False,
) -> TaxonomyData:
    """A data set from three lists of edges. Training never sees a source of the last two."""
    size, edges = len(names), np.concatenate([train, val, test])
    pool = np.setdiff1d(np.arange(size), np.r_[val[:, 0], test[:, 0]])
    return TaxonomyData(
        train=Split(train, pool),
        val=Split(val, pool),
        test=Split(test, np.union1d(pool, val[:, 0]) if val_is_known else pool),
        known=implied(edges, size),
        known_in_training=implied(train, size),
        texts=names,
        names=names,
        descriptions=descriptions,
        synonyms=[()] * size,
        described=any(descriptions),
        val_is_known=val_is_known,
    )
