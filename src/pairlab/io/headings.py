"""The one table of headings: what the name of a column says that it holds."""

import re
from collections.abc import Sequence
from functools import lru_cache

HEADINGS = {  # For each role, the likeliest heading first.
    role: tuple(headings.split(", "))
    for role, headings in {
        "id": "id, uid, uuid, guid, sku",
        "code": "code, uri, iri, key, notation",  # An id only where nothing is called one.
        "item": "name, item",  # An id or a text.
        "name": "name, term, title, pref label, preferred label",
        "other name": "child, text, query, label, item, category, source",
        "text": "text, sentence, review, title, description, content, body, document, tweet, "
        "utterance, question, query, abstract, message, caption",
        "description": "description, definition, def, desc, gloss",
        "synonyms": "synonyms, synonym, aliases, alt labels, alt label",
        "parent": "parent, parents, broader, supercategory, bt",
        "group": "department, group, category, sector, segment, section, division, family, class, "
        "hauptgruppe, gruppe, kategorie, bereich, catégorie, famille, categoría, grupo, familia",
        "depth": "level, depth, lvl, tier, indent",
        "path": "path, paths, category, categories, category path, full path, taxonomy, "
        "breadcrumb, breadcrumbs, hierarchy",
        "list": "source, target, query, candidate, id, item, name, text, sentence, queries, "
        "candidates, items, names",
        "remark": "note, notes, remark, remarks, comment, comments",
        "verdict": "label, match, matched, matches, same, duplicate, related, correct, valid, "
        "accepted, approved, verdict, decision, status, score, probability, prob, confidence, "
        "similarity, ratio, conf",
        "several": "children, subcategories",
        "distance": "distance, dist",
        "left": "left, ltable, l, source, a, 1",
        "right": "right, rtable, r, target, b, 2",
        # One of these words settles the direction of a table that has only two columns.
        "source": "source, child, children, hyponym, narrower, subclass, premise, query",
        "target": "target, parent, parents, hypernym, broader, superclass, hypothesis",
    }.items()
}
ENDS = [  # The usual names of a source and its target.
    ("source", "target"),
    ("child", "parent"),
    ("from", "to"),
    ("hyponym", "hypernym"),
    ("item", "category"),
    ("narrower", "broader"),
    ("premise", "hypothesis"),
    ("product", "category"),
    ("query", "document"),
    ("question", "answer"),
    ("sentence1", "sentence2"),
    ("specific", "general"),
    ("src", "dst"),
    ("subcategories", "category"),
    ("subcategory", "category"),
    ("subclass", "superclass"),
    ("term", "broader"),
]
FILLERS = {"id", "name", "term", "text", "node", "concept", "code", "word"}  # As in "Child ID".
HINTS = ("verdict", "distance", "group", "left", "right")  # Too common to show a header.
KNOWN = {"split"}.union(*(found for role, found in HEADINGS.items() if role not in HINTS), *ENDS)
LEVEL = re.compile(r"(?:level|lvl|l|tier|cat|category|niveau|nivel|ebene|livello) ?(\d)\b")
# What pandas, R, Spark, Polars and people call the column of row numbers.
INDEX = re.compile(
    r"|unnamed: \d+(\.\d+)*|__index_level_\d+__|level_\d|\.\.\.\d+|_c0|#|index|idx"
    r"|row([ _.]?(n[or]|num|number|index|names?))?|s\.? ?no\.?|n[or]\.",
    re.IGNORECASE,
)
POSITION = re.compile(r"column (\d{1,6})", re.IGNORECASE)


@lru_cache(maxsize=1024)
def words(heading: str) -> tuple[str, ...]:
    """``parent_id``, ``Parent ID``, ``parentId`` and ``parentid`` are all ``parent`` and ``id``."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?i:(?<=^parent)(?=id))", " ", heading[:200])
    return tuple(re.findall(r"[^\W_]+", spaced.lower()))


def is_exactly(heading: str, role: str) -> bool:
    """Whether the whole heading is one of the role's."""
    return " ".join(words(heading)) in HEADINGS[role]


def is_like(heading: str, role: str) -> bool:
    """Whether it ends in one, as ``review_text`` does. An id's may also begin so: ``idBuy``."""
    found = words(heading)
    if role == "id" and found[:1] == ("id",):
        return True
    return is_exactly(heading, role) or (bool(found) and found[-1] in HEADINGS[role])


def mentions(heading: str, role: str) -> bool:
    """Whether any of its words is one, as in ``Parent Category ID``."""
    return any(word in HEADINGS[role] for word in words(heading))


def is_heading(cell: str) -> bool:
    """Whether a cell reads like the name of a column."""
    found = words(cell)
    if " ".join(found) in KNOWN or (len(found) > 1 and LEVEL.fullmatch(" ".join(found))):
        return True
    return 1 < len(found) < 4 and found[-1] in FILLERS


def level_of(heading: str) -> int | None:
    """2 for ``Level 2``, ``L2 code`` or ``category_2``."""
    found = re.search(rf"\b{LEVEL.pattern}", " ".join(words(heading)))
    return int(found[1]) if found else None


def find(header: Sequence[str], *roles: str) -> int | None:
    """The column with a role's likeliest heading, or else the only one like ``category_name``."""
    spelled = [" ".join(words(heading)) for heading in header]
    exact = [spelled.index(h) for role in roles for h in HEADINGS[role] if h in spelled]
    alike = [i for i, heading in enumerate(header) if is_like(heading, roles[0])]
    return exact[0] if exact else alike[0] if len(alike) == 1 else None


def usual_ends(header: Sequence[str]) -> list[tuple[int, int]]:
    """Each source and target that a header names in a usual way, as in ``Child ID, Parent ID``."""
    places: dict[str, list[int]] = {}
    for i, found in enumerate(map(words, header)):
        stem = "".join(word for word in found if word not in FILLERS) or "".join(found)
        places.setdefault(stem, []).append(i)
    return [(i, j) for a, b in ENDS for i in places.get(a, ()) for j in places.get(b, ())]


def names_in(*options: object) -> set[str]:
    """The names that options expect in a header, in lower case. A text may be a list of them."""
    names = []
    for option in options:
        if isinstance(option, str):
            names += [option, *re.split("[,:]", option)]
        elif isinstance(option, Sequence):
            names += [str(name) for name in option if name is not None]
    found = {name.strip().lower() for name in names}
    return {name for name in found if not POSITION.fullmatch(name)} - {"", "none"}
