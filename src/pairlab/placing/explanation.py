"""Why the judge would, or would not, place one term under another."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pairlab.common.messages import aligned, count
from pairlab.io import key
from pairlab.placing.candidates import shortlist_parents
from pairlab.placing.placer import Placer
from pairlab.scoring.known_items import Found
from pairlab.signals.entries import Entries, Words
from pairlab.signals.mentions import phrase
from pairlab.signals.views import names_of, text_of

CHILDREN = 5


class Child(NamedTuple):
    """A child of the target, and the cosine between it and the source."""

    name: str
    similarity: float


@dataclass(frozen=True)
class Placement:
    """The judge's view of a pair. ``rank`` is ``None`` if ``place`` never offers the target.

    ``named_in`` says where the source gives the target's whole name, and ``words`` lists the
    words of that name that it has anywhere.
    """

    confidence: float
    rank: int | None
    best: str | None
    best_confidence: float
    children: int
    nearest_children: list[Child]
    words: list[str]
    named_in: list[str]

    def __str__(self) -> str:
        verdict = "never offered: it is the term itself, lies below it, or was labelled 0"
        if self.rank is not None:
            verdict = f"confidence {self.confidence:.3f}, rank {self.rank}"
        facts = [["as a parent", verdict]]
        if self.rank != 1 and self.best is not None:
            facts.append(["best parent", f"{self.best}, confidence {self.best_confidence:.3f}"])
        facts.append(["matching words", ", ".join(self.words) or "none"])
        if self.named_in:
            facts.append(["named in", " and ".join(f"the {place}" for place in self.named_in)])
        if not self.children:
            return aligned([*facts, ["children", "none"]], left=(0, 1))
        heading = [f"nearest of its {count(self.children, 'child', 'children')}", "similarity"]
        near = [[child.name, f"{child.similarity:.3f}"] for child in self.nearest_children]
        return f"{aligned(facts, left=(0, 1))}\n\n{aligned([heading, *near])}"


def explain(placer: Placer, source: str, target: str, x: Found) -> Placement | None:
    """The evidence for ``source``, whose vector is x, under ``target`` if that is a known term."""
    if (parent := placer.items.index.get(key(target))) is None:
        return None
    own, known = placer.items.index.get(key(source), -1), placer.entries
    words = None
    if known.words is not None:
        given = Words(*source.partition(": ")[::2]) if known.described else Words(source)
        words = [known.words[own] if own >= 0 else given]
    entry, wanted = Entries(x.encoder(x.ids).numpy(), words, known.described), np.array([[parent]])
    queries = placer.queries(entry, np.array([own]))
    shortlist = shortlist_parents(placer.signals, queries)
    if parent not in shortlist.candidates:  # Adding it otherwise could change what `place` says.
        shortlist = shortlist_parents(placer.signals, queries._replace(wanted=wanted))
    (candidates,), (confidence,) = placer.judge.rank(shortlist)
    places = np.flatnonzero(candidates == parent)
    children = np.setdiff1d(placer.signals.graph.children[[parent]].indices, [own])
    shared, named_in = (
        _in_words(words[0], known.words[parent]) if words and known.words else ([], [])
    )
    return Placement(
        confidence=float(confidence[places].sum()),
        rank=int(places[0]) + 1 if len(places) else None,
        best=placer.names[candidates[0]] if candidates[0] >= 0 else None,
        best_confidence=float(confidence[0]),
        children=len(children),
        nearest_children=_nearest(placer, queries.entries, children),
        words=shared,
        named_in=named_in,
    )


def _nearest(placer: Placer, entry: Entries, children: np.ndarray) -> list[Child]:
    if not len(children):
        return []
    views = [placer.signals.views[part] for part in entry.parts()]
    cosines = np.mean([view.cosines(view.encode(entry), children[None])[0] for view in views], 0)
    order = np.argsort(-cosines, kind="stable")[:CHILDREN]
    return [Child(placer.names[children[i]], float(cosines[i])) for i in order]


def _in_words(source: Words, target: Words) -> tuple[list[str], list[str]]:
    """The target's words that the source has too, and where the source names the target."""
    own = set(phrase(text_of(source)))
    shared = [word for word in dict.fromkeys(phrase(names_of(target))) if word in own]
    names = [" ".join(phrase(name)) for name in (target.name, *target.synonyms)]
    places = {"name": names_of(source), "description": source.description}
    named_in = [
        place
        for place, text in places.items()
        if any(name and f" {name} " in f" {' '.join(phrase(text))} " for name in names)
    ]
    return shared, named_in
