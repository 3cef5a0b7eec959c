"""Which known terms a query names, in its own name or in its description."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from pairlab.signals.entries import Words
from pairlab.signals.spelling import WORD, plain

Phrase = tuple[str, ...]

KINDS = ("ends_name", "starts_name", "in_name", "in_synonym", "in_description", "whole_phrase")
LONGEST = 12  # Words in a name that is looked for.
PLURAL = re.compile(r"(?<=\w\w[^su])s\b|(?<=ss|ch|sh)es\b|(?<=x)es\b")


def phrase(text: str) -> Phrase:
    """The words of ``text``, without case, accents or English plural endings.

    >>> phrase("Berries, Glasses & Cafés")
    ('berry', 'glass', 'cafe')
    """
    return tuple(WORD.findall(PLURAL.sub("", re.sub(r"(?<=\w\w)ies\b", "y", plain(text)))))


class Mentions:
    """An index of the names and synonyms of ``known`` terms."""

    def __init__(self, known: Sequence[Words]) -> None:
        self.size = len(known)
        self.terms: dict[Phrase, list[int]] = defaultdict(list)
        for term, words in enumerate(known):
            for name in dict.fromkeys(map(phrase, (words.name, *words.synonyms))):
                if 0 < len(name) <= LONGEST:
                    self.terms[name].append(term)
        self.beginnings = {name[:end] for name in self.terms for end in range(1, len(name) + 1)}

    def __call__(self, queries: Sequence[Words]) -> dict[str, sparse.csr_array]:
        """For each kind of mention, its strength from 0 to 1 in a queries × terms matrix."""
        cells: dict[str, dict[tuple[int, int], float]] = {kind: {} for kind in KINDS}
        for row, query in enumerate(queries):
            for kind, name, strength in self.find(query):
                for term in self.terms[name]:
                    cells[kind][row, term] = max(strength, cells[kind].get((row, term), 0))
        return {
            kind: sparse.csr_array(
                (list(found.values()), np.array(list(found), np.int32).reshape(-1, 2).T),
                (len(queries), self.size),
                np.float32,
            )
            for kind, found in cells.items()
        }

    def in_descriptions(self, queries: Sequence[Words]) -> sparse.csr_array:
        """The terms that each description names anywhere, even as part of the query's own name."""
        return self([Words("", query.description) for query in queries])["in_description"]

    def find(self, query: Words) -> Iterator[tuple[str, Phrase, float]]:
        """The kind, the known name and the strength of each mention.

        In a name, a mention is as strong as its share of the words. In a description, it is the
        stronger the earlier it comes, because a definition begins with the broader term.
        """
        name = phrase(query.name)
        for start, end in self._spans(name):
            share = (end - start) / len(name)
            yield "in_name", name[start:end], share
            if end == len(name):
                yield "ends_name", name[start:end], share
            if start == 0:
                yield "starts_name", name[start:end], share
        for synonym in map(phrase, query.synonyms):
            for start, end in self._spans(synonym):
                yield "in_synonym", synonym[start:end], (end - start) / len(synonym)
        text = _after(phrase(query.description), name)
        reached = 0
        for start, end in sorted(self._spans(text), key=lambda span: (span[0], -span[1])):
            yield "in_description", text[start:end], 8 / (8 + start)
            if end > reached:  # It is no part of a longer known name.
                yield "whole_phrase", text[start:end], 8 / (8 + start)
            reached = max(reached, end)

    def _spans(self, words: Phrase) -> Iterator[tuple[int, int]]:
        for start in range(len(words)):
            for end in range(start + 1, len(words) + 1):
                if words[start:end] not in self.beginnings:
                    break
                if words[start:end] in self.terms:
                    yield start, end


def _after(description: Phrase, name: Phrase) -> Phrase:
    """A description without its opening, if that only repeats the name: "A latte is …"."""
    for start in (0, 1):
        if description[start : start + len(name)] == name:
            return description[start + len(name) :]
    return description
