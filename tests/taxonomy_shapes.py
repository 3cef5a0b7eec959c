"""One small classification, in the shapes that statistics offices and trade bodies ship."""

import io

from openpyxl import Workbook

TOPS = {"Tools": ["Saws", "Drills"], "Kitchen": ["Pans", "Knives"], "Garden": ["Rakes", "Hoses"]}
KINDS = ["Small", "Large", "Steel"]
# Each term's path, with its place among its siblings at each level, in the order of an outline.
TREE = {}
for i, (top, groups) in enumerate(TOPS.items(), 1):
    TREE[top,] = (i,)
    for j, group in enumerate(groups, 1):
        TREE[top, group] = (i, j)
        for k, kind in enumerate(KINDS, 1):
            TREE[top, group, f"{kind} {group}"] = (i, j, k)
EDGES = sorted((path[-1], path[-2]) for path in TREE if len(path) > 1)
NAMES = sorted(path[-1] for path in TREE)
LEAVES = [path for path in TREE if len(path) == 3]


def code(path, form="{}", between="", width=0, first=0):
    steps = [form.format(n + (first if at == 0 else 0)) for at, n in enumerate(TREE[path])]
    return between.join(steps).ljust(width, "0")


def plain(path):
    """10, 101, 1011."""
    return code(path, first=9 * TREE[path][0]) if path else ""


def serial(path):
    return str(list(TREE).index(path) + 1) if path else ""


def table(header, row, paths=TREE):
    rows = [",".join(map(str, row(path))) for path in paths]
    return "\n".join([header, *rows]).lstrip("\n") + "\n"


def levels(path, cells=lambda part: [part[-1]], shown=lambda part, path: True):
    width = len(cells(path))
    parts = (path[:depth] if depth <= len(path) else () for depth in (1, 2, 3))
    return [
        c for part in parts for c in (cells(part) if part and shown(part, path) else [""] * width)
    ]


def coded(path):
    return [plain(path), path[-1]]


def is_own(part, path):
    return part == path


def is_first(part, path):
    return path == next(leaf for leaf in LEAVES if leaf[: len(part)] == part)


def isic(path):
    """Lettered sections, whose divisions count on: A, 01, 011."""
    i, *rest = TREE[path]
    return "ABC"[i - 1] if not rest else f"{2 * i - 2 + rest[0]:02}" + "".join(map(str, rest[1:]))


def naics(path):
    """A sector may be a range."""
    i, *rest = TREE[path]
    if i == 3:
        return f"3{rest[0]}1" + "".join(map(str, rest[1:])) if rest else "31-33"
    return code(path, first=10 * i)


def workbook(text, merged=(), edit=lambda sheet: None):
    book = Workbook()
    for line in text.splitlines():
        book.active.append([int(c) if c.isdigit() else c or None for c in line.split(",")])
    for cells in merged:
        book.active.merge_cells(cells)
    edit(book.active)
    book.save(file := io.BytesIO())
    return file.getvalue()


L123 = "Level 1,Level 2,Level 3"
PARENTS = table("id,name,parent", lambda p: [serial(p), p[-1], serial(p[:-1])])
BY_DEPTH = sorted(TREE, key=len)
SHAPES = {
    "parents": PARENTS,
    "parents by name": table("id,name,parent", lambda p: [serial(p), p[-1], "".join(p[-2:-1])]),
    "names and parents": table("name,parent", lambda p: [p[-1], "".join(p[-2:-1])]),
    "names under any headings": table("Begriff,Oberbegriff", lambda p: [p[-1], "".join(p[-2:-1])]),
    "ids under any headings": PARENTS.replace("id,name,parent", "Nr,Bezeichnung,Oberbegriff"),
    "pairs": table("child,parent", lambda p: p[:-3:-1], [p for p in TREE if len(p) > 1]),
    "pairs of codes with names": table(
        "source,target,source_name,target_name",
        lambda p: [serial(p), serial(p[:-1]), p[-1], p[-2]],
        [p for p in TREE if len(p) > 1],
    ),
    "descriptions as names": table(
        "tariff_no,description,parent", lambda p: [*coded(p), plain(p[:-1]) or "ALL"]
    ),
    "codes among other numbers": table(
        "Order,Level,Code,Parent,Description,Reference",
        lambda p: [serial(p), len(p), isic(p), isic(p[:-1]) if p[:-1] else "", p[-1], ""],
    ),
    "headings in another language": table("kode,naam,ouder", lambda p: [*coded(p), plain(p[:-1])]),
    "a parent in another vocabulary": table(
        "id,label,parent",
        lambda p: [
            f"ex:{serial(p)}",
            p[-1],
            f"ex:{serial(p[:-1])}" if p[:-1] else "x:Thing" * (p == ("Tools",)),
        ],
    ),
    "two heading rows and a blank heading": table(
        "Catalogue,,,Tiers,\nUnique ID,Parent,Name,Tier 1,",
        lambda p: [serial(p), serial(p[:-1]), p[-1], p[0], "x" * (len(p) == 2)],
    ),
    "ROBOT template": table(
        "Term,Called,Is a\nID,LABEL,SC % SPLIT=|",
        lambda p: [f"EX:{serial(p)}", p[-1], f"EX:{serial(p[:-1])}" if p[:-1] else ""],
    ),
    "footnotes": PARENTS + "\nSource: the statistics office,,\n",
    "merged parents": workbook(
        table("id,name,parent", lambda p: [serial(p), p[-1], serial(p[:-1])], BY_DEPTH),
        [f"C{row}:C{row + 2}" for row in range(11, 29, 3)],
    ),
    "codes": table("code,title", coded),
    "codes saved as floats": table("code,title", lambda p: [f"{plain(p)}.0", p[-1]]),
    "codes of letters": table(
        "code,heading", lambda p: ["".join("ABC"[n - 1] for n in TREE[p]), p[-1]]
    ),
    "codes by level": table("code,title", coded, BY_DEPTH),
    "codes without a header": table("", coded),
    "codes with points": table("Code;Bezeichnung", lambda p: [f"0{code(p, between='.')};{p[-1]}"]),
    "sections": table("Code,Description", lambda p: [isic(p), p[-1]]),
    "ranges": table(
        "Seq. No.,2022 NAICS Code,2022 NAICS Title", lambda p: [serial(p), naics(p), p[-1]]
    ),
    "two digits a level": table(
        "Code,Title", lambda p: [code(p, "{:02}", width=8, first=9), p[-1]]
    ),
    "one digit a level": table("Code,Title", lambda p: [code(p, width=4), p[-1]]),
    "check digits and languages": table(
        "CODE,DE,EN", lambda p: [code(p, width=7).join(["0", "-7"]), p[-1][::-1], p[-1]]
    ),
    "outline": table("level,name", lambda p: [len(p), p[-1]]),
    "outline with ids": table("id,depth,name", lambda p: [serial(p), len(p) - 1, p[-1]]),
    "paths": table("", lambda p: [" > ".join(p)]),
    "paths with ids": table("", lambda p: [f"{serial(p)} - {' > '.join(p)}"]),
    "id and path": table("id,path", lambda p: [serial(p), " > ".join(p)]),
    "paths with slashes": table("category,key", lambda p: ["/" + "/".join(p), f"k{serial(p)}"]),
    "paths of ids": table(
        "id,name,path",
        lambda p: [serial(p), p[-1], "/".join(serial(p[: n + 1]) for n in range(len(p)))],
    ),
    "levels": table(L123, levels),
    "levels, leaves only": table("Department,Category,Subcategory", levels, LEAVES),
    "levels under any headings": table(
        "Bereich,Gruppe,Klasse,Owner", lambda p: [*p, "Ann"], LEAVES
    ),
    "levels, repeats left empty": table(L123, lambda p: levels(p, shown=is_first), LEAVES),
    "levels, indented": table("Sector,Group,Class", lambda p: levels(p, shown=is_own)),
    "levels, deepest first": table("L3,L2,L1", lambda p: p[::-1], LEAVES),
    "levels with an id": table("id," + L123, lambda p: [serial(p), *levels(p)]),
    "levels with an id and no header": table("", lambda p: [serial(p), *levels(p)]),
    "levels with codes": table(
        "Segment,Segment Title,Family,Family Title,Class,Class Title",
        lambda p: levels(p, coded),
        LEAVES,
    ),
    "levels with codes after the names": table(
        "Level 1,Code 1,Level 2,Code 2,Level 3,Code 3",
        lambda p: levels(p, lambda q: coded(q)[::-1]),
    ),
    "levels with codes, repeats left empty": table(
        "Sector,,Industry Group,,Industry,", lambda p: levels(p, coded, is_first), LEAVES
    ),
    "levels that each count from 1": table(
        "L1 code,L1 name,L2 code,L2 name,L3 code,L3 name",
        lambda p: levels(p, lambda q: [TREE[q][-1], q[-1]]),
        LEAVES,
    ),
    "levels of codes and one title": table(
        "Major Group,Minor Group,Occupation,Title",
        lambda p: [*levels(p, lambda q: [plain(q)], is_own), p[-1]],
    ),
    "parents and tiers": table(
        "id,parent," + L123, lambda p: [serial(p), serial(p[:-1]), *levels(p)]
    ),
    "parents as paths": table("Name,Parent", lambda p: [p[-1], " > ".join(p[:-1])]),
    "names as paths": table("id,name,parent", lambda p: [serial(p), " / ".join(p), serial(p[:-1])]),
    "paths with arrows": table("id,path", lambda p: [serial(p), " -> ".join(p)]),
    "paths with colons": table("id,path,query", lambda p: [serial(p), ":".join(p), f"q {p[-1]}"]),
    "levels, unused ones marked": table(L123, lambda p: [c or "NA" for c in levels(p)]),
    "levels in uneven rows": table("", lambda p: p),
    "levels with codes, deepest first": table(
        "Class,Class Title,Family,Family Title,Segment,Segment Title",
        lambda p: [*coded(p), *coded(p[:2]), *coded(p[:1])],
        LEAVES,
    ),
    "indented lines": table("", lambda p: ["  " * (len(p) - 1) + p[-1]]),
    "indented by dashes": table("id,title", lambda p: [serial(p), "- " * (len(p) - 1) + p[-1]]),
    "sections without a header": table("", lambda p: [isic(p), p[-1]]),
    "lines of a code and a title": table("", lambda p: [" ".join(coded(p))]),
    "levels, the last one repeated": table(L123, lambda p: [*p, p[-1], p[-1]][:3]),
    "levels with a code in each cell": table(
        L123, lambda p: levels(p, lambda q: [" - ".join(coded(q))]), LEAVES
    ),
    "outline that counts from 2": table("level,name", lambda p: [len(p) + 1, p[-1]]),
    "merged levels": workbook(
        table(L123, levels, LEAVES),
        [*(f"A{r}:A{r + 5}" for r in (2, 8, 14)), *(f"B{r}:B{r + 2}" for r in range(2, 20, 3))],
    ),
}


def saved(folder, content, name="taxonomy"):
    is_text = isinstance(content, str)
    path = folder / (name if "." in name else name + (".csv" if is_text else ".xlsx"))
    path.write_bytes(content.encode() if is_text else content)
    return path


def named_edges(taxonomy):
    names = taxonomy.terms.names
    return sorted((names[child], names[parent]) for child, parent in taxonomy.edges)
