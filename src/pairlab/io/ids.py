"""Tell a mistyped or retired id from new text, so that it is not scored as if it were words."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from pairlab.common.messages import listing

PREFIX = re.compile(r"[^\s:]+://\S*[/#]|[^\s:]+:")


def prefixes_of(ids: Iterable[str]) -> list[str]:
    """How these ids start.

    >>> prefixes_of(["GO:1", "GO:2", "http://example.org/tools#saw", "hammer"])
    ['GO:', 'http://example.org/tools#']
    """
    return sorted({found[0] for id_ in ids if (found := PREFIX.match(id_))})


def stray_id(
    text: str, prefixes: Collection[str], obsolete: Mapping[str, Sequence[str]]
) -> str | None:
    """Why ``text``, which names no live term, cannot be scored. ``None`` for ordinary text.

    >>> stray_id("GO:7", ["GO:"], {"GO:7": ["GO:6"]})
    "is obsolete; it was replaced by 'GO:6'"
    >>> stray_id("GO: a board game", ["GO:"], {})
    """
    if replacements := obsolete.get(text):
        return f"is obsolete; it was replaced by {listing(replacements)}"
    if text in obsolete:
        return "is obsolete"
    spelled = re.sub(r"^([a-z]+)_(?=\d+$)", r"\1:", text.lower())  # OWL writes GO:7 as GO_7.
    if len(text.split()) == 1 and spelled.startswith(tuple(map(str.lower, prefixes))):
        return "looks like an id of this ontology, which has no such term"
    return None
