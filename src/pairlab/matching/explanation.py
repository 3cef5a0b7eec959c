"""The evidence for one pair of records."""

import textwrap
from dataclasses import dataclass
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.messages import aligned, listing, quote
from pairlab.io import find_records, read_names
from pairlab.matching.matcher import Matcher
from pairlab.matching.signals import TF_IDF, Signal

SHOWN = 3  # Competitors of each record.


@dataclass(frozen=True)
class FieldEvidence:
    """Two cells. ``similarity`` is that of their spelling, from 0 to 1, where both have one."""

    field: str
    source: str
    target: str
    similarity: float | None = None


@dataclass(frozen=True)
class Competitor:
    """Another candidate of one of the two records, with the start of its fields."""

    source: str
    target: str
    confidence: float
    text: str


@dataclass(frozen=True)
class MatchExplanation:
    """What ``explain`` finds for two records. Print it, or read its fields."""

    source: str
    target: str
    confidence: float
    threshold: float
    accepted: bool
    fields: list[FieldEvidence]
    shared_words: list[str]
    source_words: list[str]
    """The words that only the source has. All three lists begin with the rarest."""
    target_words: list[str]
    competitors: list[Competitor]

    def __str__(self) -> str:
        verdict = "accepted" if self.accepted else "not accepted"
        rows = [["field", "source", "target", "similarity"]]
        for field in self.fields:
            similarity = "" if field.similarity is None else f"{field.similarity:.2f}"
            rows.append([field.field, _short(field.source), _short(field.target), similarity])
        parts = [
            f"{quote(self.source)} and {quote(self.target)}: confidence {self.confidence:.3f}, "
            f"{verdict} (the threshold is {self.threshold:.3f})",
            aligned(rows, left=(0, 1, 2)),
        ]
        words = {
            "Shared": self.shared_words,
            "Only in the source": self.source_words,
            "Only in the target": self.target_words,
        }
        lines = [f"{title}: {listing(found)}" for title, found in words.items() if found]
        if lines:
            parts.append("\n".join(textwrap.fill(line, 100) for line in lines))
        if self.competitors:
            rows = [[r.source, r.target, f"{r.confidence:.3f}", r.text] for r in self.competitors]
            table = aligned([["source", "target", "confidence", ""], *rows], left=(0, 1, 3))
            parts.append(f"The best other candidates of each:\n{table}")
        return "\n\n".join(parts)


def explain(matcher: Matcher, source: Any, target: Any) -> MatchExplanation:
    """For the ids of two records of the training tables."""
    first, second = matcher.data.sources, matcher.data.targets
    names = read_names(source, "source", by_id=True), read_names(target, "target", by_id=True)
    if len(names[0].names) + len(names[1].names) > 2:
        raise PairlabError("`explain` takes one source and one target")
    pair = np.c_[find_records(names[0], first, second), find_records(names[1], second, first)]
    i, j = pair[0].tolist()
    candidates = matcher.own_candidates
    confidence = float(matcher.confidence(candidates, pair)[0])
    threshold = matcher.judge_of(candidates).estimates.default.threshold
    ours, theirs = _words(matcher, i), _words(matcher, len(first) + j)
    return MatchExplanation(
        first.ids[i],
        second.ids[j],
        confidence,
        threshold,
        confidence >= threshold,
        _fields(matcher, i, j),
        shared_words=_rarest_first(matcher, ours & theirs),
        source_words=_rarest_first(matcher, ours - theirs),
        target_words=_rarest_first(matcher, theirs - ours),
        competitors=_competitors(matcher, pair[0], 0) + _competitors(matcher, pair[0], 1),
    )


def _fields(matcher: Matcher, i: int, j: int) -> list[FieldEvidence]:
    first, second = matcher.data.sources.cells, matcher.data.targets.cells
    values = dict(matcher.own_candidates.fields(np.array([[i, j]])))
    found = []
    for a, b, _ in matcher.data.fields:
        signals = TF_IDF._replace(field=a), Signal("spelling", "", a, "similarity")
        cosine = next((values[signal][0] for signal in signals if signal in values), np.nan)
        name = a if a == b else f"{a}={b}"
        found.append(FieldEvidence(name, first[a][i], second[b][j], _unless_nan(cosine)))
    paired = (
        {field.source for field in matcher.data.fields},
        {field.target for field in matcher.data.fields},
    )
    found += [FieldEvidence(a, first[a][i], "") for a in first if a not in paired[0]]
    found += [FieldEvidence(b, "", second[b][j]) for b in second if b not in paired[1]]
    if TF_IDF in values:
        found.append(FieldEvidence("(all text)", "", "", _unless_nan(values[TF_IDF][0])))
    return found


def _competitors(matcher: Matcher, pair: np.ndarray, side: int) -> list[Competitor]:
    candidates, other = matcher.own_candidates, (matcher.data.targets, matcher.data.sources)[side]
    same = candidates.pairs == pair
    pairs = candidates.pairs[same[:, side] & ~same[:, 1 - side]]
    confidence = matcher.confidence(candidates, pairs)
    found = []
    for row in np.argsort(-confidence, kind="stable")[:SHOWN]:
        i, j = pairs[row]
        text = ", ".join(filter(None, (c[pairs[row, 1 - side]] for c in other.cells.values())))
        ids = matcher.data.sources.ids[i], matcher.data.targets.ids[j]
        found.append(Competitor(*ids, float(confidence[row]), _short(text, 60)))
    return found


def _words(matcher: Matcher, record: int) -> set[int]:
    fields = matcher.own_candidates.fields
    return set(fields.words[[record]].indices.tolist()) if fields.has_text else set()


def _rarest_first(matcher: Matcher, words: set[int]) -> list[str]:
    if not words:
        return []
    fields = matcher.own_candidates.fields
    holders, names = np.bincount(fields.words.indices), list(fields.vocabulary)
    return [name for _, name in sorted((holders[word], names[word]) for word in words)]


def _unless_nan(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


def _short(text: str, most: int = 36) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 3] + "..."
