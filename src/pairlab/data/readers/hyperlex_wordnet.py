"""HyperLex, with more training pairs drawn from WordNet.

HyperLex was itself drawn from WordNet. So every pair that it rates is removed from the added
ones, in both directions, and for the lexical split so is every dev and test word.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from pairlab.data.pairs import PairData, Split, Vocabulary
from pairlab.data.readers import hyperlex, wordnet
from pairlab.data.relation import Relation

SIBLINGS = 3  # A sense's co-hyponyms would otherwise outnumber all its other relations.
SENSES = 3


def read(split: str, pairs: bool = True) -> PairData:
    """HyperLex with each word's glosses in its text, and with ``pairs`` from WordNet to train on.

    An added pair is rated with the mean rating of its relation in HyperLex's training rows.
    """
    everything, parts = hyperlex.rows(split)
    held = {word for row in parts[1] + parts[2] for word in row[:2] if split == "lexical"}
    return assemble(everything, parts, held, pairs)


def assemble(
    everything: list[hyperlex.Row], parts: list[list[hyperlex.Row]], held: set[str], pairs: bool
) -> PairData:
    """:func:`read` for any three lists of rows. No added pair has a word that is ``held`` out."""
    data = hyperlex.assemble(everything, parts)
    words = Vocabulary({word: index for index, word in enumerate(data.texts or ())})
    glosses, relations = _from_wordnet(frozenset(words))
    if pairs:
        rated = {row[:2] for row in everything} | {(row.target, row.source) for row in everything}
        added = {p: k for p, k in relations.items() if p not in rated and held.isdisjoint(p)}
        ratings = pd.DataFrame(parts[0]).groupby("kind")["rating"].mean()
        graded = words.pairs(added)
        related = graded[[kind.startswith("hyp-") for kind in added.values()]]
        grades = ratings[list(added.values())].to_numpy(np.float32)

        def widened(known: Relation) -> Relation:
            return Relation.of(np.r_[np.c_[np.divmod(known.keys, known.size)], related], len(words))

        pool = np.union1d(data.train.pool, graded)
        data = replace(
            data,
            train=replace(data.train, pairs=np.r_[data.train.pairs, related], pool=pool),
            pretraining=Split(related, pool, graded=graded, grades=grades),
            known=widened(data.known),
            known_in_training=widened(data.known_in_training),
        )
    note = "Uses WordNet: its glosses in every word's text"
    if pairs:
        note += ", and its pairs in training"
    return replace(data, texts=[glosses.get(word, word) for word in words], note=note + ".")


@cache
def _from_wordnet(words: frozenset[str]) -> tuple[dict[str, str], dict[tuple[str, str], str]]:
    lexicon = Lexicon(words)
    return {word: lexicon.define(word) for word in lexicon.senses}, lexicon.pairs()


def _commonest(counts: dict[Any, int]) -> list[Any]:
    return sorted(counts, key=lambda s: (-counts[s], s.name()[-2:], s.name()))[:SENSES]


class Lexicon:
    """WordNet's everyday nouns and verbs: single words seen in its tagged corpus, and ``also``."""

    def __init__(self, also: Collection[str]) -> None:
        counts: dict[str, dict[Any, int]] = defaultdict(dict)
        for synset in wordnet.synsets("n", "v"):
            for lemma in synset.lemmas():
                if (word := lemma.name()) in also or (word.isalpha() and word.islower()):
                    counts[word][synset] = lemma.count()
        self.senses = {
            word: _commonest(found)
            for word, found in sorted(counts.items())
            if word in also or any(found.values())
        }
        self.words: dict[Any, list[str]] = defaultdict(list)
        for word, senses in self.senses.items():
            for sense in senses:
                self.words[sense].append(word)

    def define(self, word: str) -> str:
        """The word, and the glosses of its two commonest senses."""
        return f"{word}: " + "; ".join(s.definition() for s in self.senses[word][:2])

    def pairs(self) -> dict[tuple[str, str], str]:
        """Word pairs with their relation, named as HyperLex names it."""
        rng = np.random.default_rng(0)
        found: dict[tuple[str, str], str] = {}
        for word, senses in self.senses.items():
            for sense in senses:
                for kind, other in self._related(sense, rng):
                    for target in self.words.get(other, []):
                        if target != word:
                            found.setdefault((word, target), kind)
        for (word, target), kind in list(found.items()):
            if kind.startswith("hyp-"):
                found.setdefault((target, word), f"r-{kind}")
        words = list(self.senses)
        for a, b in rng.integers(len(words), size=(len(found) // 8, 2)):
            found.setdefault((words[a], words[b]), "no-rel")
        return found

    def _related(self, sense: Any, rng: np.random.Generator) -> Iterator[tuple[str, Any]]:
        level = [sense]
        for depth in range(1, 6):
            level = sorted({parent for child in level for parent in wordnet.parents(child)})
            yield from ((f"hyp-{min(depth, 4)}", parent) for parent in level)
        yield "syn", sense
        for lemma in sense.lemmas():
            yield from (("ant", other.synset()) for other in lemma.antonyms())
        wholes = sense.part_holonyms() + sense.member_holonyms() + sense.substance_holonyms()
        yield from (("mero", whole) for whole in sorted(wholes))
        siblings = {s for parent in sense.hypernyms() for s in parent.hyponyms() if s in self.words}
        others = sorted(siblings - {sense})
        yield from (("cohyp", others[i]) for i in rng.permutation(len(others))[:SIBLINGS])
