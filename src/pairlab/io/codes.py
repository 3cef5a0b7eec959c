"""A classification whose codes spell their parents: ``01``, ``01.1``, ``01.11``."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

Parents = list[int | None]
"""The row of each row's parent."""

RANGE = re.compile(r"(\w+)\s?[-–]\s?(\w+)")
FILLING = re.compile(r"(?<=^\d{8})-\d$|(\.-)+$|-XX$|xx$")  # A check digit, or unused levels.
LAST_STEP = re.compile(r"[-_/:]?[^-_/:]*$")
MOST = 0.75


def parents_by_code(codes: Sequence[str]) -> Parents | None:
    """None if the codes are mere ids.

    >>> parents_by_code(["A", "01", "01.1", "01.11", "02", "B", "05"])
    [None, 0, 1, 2, 0, None, 5]
    >>> parents_by_code(["1000", "1100", "1110", "1200", "2000"])
    [None, 0, 1, 0, None]
    """
    codes = [FILLING.sub("", code).rstrip(".") for code in codes]
    if re.fullmatch(r"[1-9]\d*\.0", codes[0]):  # As pandas writes numbers, or 1.0 above 1.1.
        codes = [re.sub(r"^(\d+)\.0$", r"\1", code) for code in codes]
    codes = _with_lost_zeros(codes)
    digits = [re.sub(r"[\W_]", "", code) for code in codes]
    if _are_serial(digits) and not any("." in code for code in codes):
        return None
    rows = {code: row for row, code in enumerate(codes)}
    by_hyphen = [rows.get(LAST_STEP.sub("", code, count=1)) for code in codes]
    if 2 * by_hyphen.count(None) < len(codes):
        parents = by_hyphen
    elif _is_outline(codes):
        parents = [rows.get(code.rpartition(".")[0]) for code in codes]
    elif len(set(map(len, digits))) == 1:
        parents = _by_padding(digits)
    else:
        parents = _by_prefix(codes, digits)
    if parents.count(None) == len(codes):  # Sections alone say nothing: any list has a first row.
        return None
    parents = _under_sections(codes, parents)
    return parents if 2 * parents.count(None) <= len(codes) else None


def parents_by_depth(depths: Sequence[int]) -> Parents | None:
    """In an outline, a row's parent is the last row one level up. None if this is no outline."""
    top, parents = min(depths), []
    path: list[int] = []
    for row, depth in enumerate(depths):
        if depth - top > len(path):
            return None
        del path[depth - top :]
        parents.append(path[-1] if path else None)
        path.append(row)
    upper = [depth for depth in depths if depth < depths[-1]]
    is_by_level = list(depths) == sorted(depths) and len(set(upper)) < len(upper)
    return None if is_by_level or top == max(depths) else parents


def _with_lost_zeros(codes: list[str]) -> list[str]:
    """A spreadsheet makes 101 of the code 0101, which would then go under 10 and not under 01."""
    rows = [row for row, code in enumerate(codes) if code.isdecimal()]
    numbers = [codes[row] for row in rows]
    if not numbers or any(code[0] == "0" for code in numbers):
        return codes
    # In the order of the tree, those that lost a zero come first, and then 10 follows 9.
    falls = [at for at, (a, b) in enumerate(pairwise(numbers), 1) if a > b]
    first = numbers[: falls[0]] if len(falls) == 1 and len(numbers[falls[0]]) == 2 else []
    if len(numbers[0]) == 1 and any(len(code) > 1 for code in first):
        short = set(rows[: len(first)])
        return ["0" + code if row in short else code for row, code in enumerate(codes)]
    # In any order, they show where each level adds two digits.
    even = {code: "0" * (len(code) % 2) + code for code in numbers}
    listed, longer = set(even.values()), [code for code in numbers if len(code) > 2]
    has_gaps = any(code[:-1] not in even for code in longer)
    if has_gaps and all(even[code][:-2] in listed for code in longer):
        return [even.get(code, code) for code in codes]
    return codes


def _are_serial(digits: list[str]) -> bool:
    """Counting passes through 9 and 10, or leaves few gaps. The first digit of 12 is no parent."""
    found = [match for code in digits if (match := re.fullmatch(r"(\D*)(\d{1,18})", code))]
    numbers = {match[2] for match in found}
    values = set(map(int, numbers))  # Fewer, where there are both 01 and 001.
    if len(found) < len(digits) or len({m[1] for m in found}) > 1 or len(values) < len(numbers):
        return False
    return {"9", "10"} <= numbers or len(values) > MOST * (max(values) - min(values) + 1)


def _is_outline(codes: Sequence[str]) -> bool:
    """Whether 1.10 follows 1.9, and is no child of 1.1."""
    steps: dict[str, set[str]] = defaultdict(set)
    for stem, _, step in (code.rpartition(".") for code in codes):
        steps[stem].add(step)
    if len(steps) == 1:
        return False
    counted = [[step.zfill(9) for step in code.split(".")] for code in codes]
    if counted == sorted(counted) and (codes != sorted(codes) or max(map(len, counted)) > 3):
        return True
    counts_on = [{"9", "10"} <= found for found in steps.values() if max(map(len, found)) > 1]
    return not counts_on or 2 * sum(counts_on) > len(counts_on)


def _by_padding(digits: list[str]) -> Parents:
    """Codes of one length end in zeros for the levels that they do not use."""
    rows, width = {code: row for row, code in enumerate(digits)}, len(digits[0])
    stems = [code.rstrip("0") for code in digits]

    def splits_a_level(cut: int) -> bool:
        """Where a level has two digits, one of them is often 0 though more follow."""
        pairs = [stem[cut - 1 : cut + 1] for stem in stems if len(stem) > cut]
        zeros = sum("0" in pair for pair in pairs)
        return (width - cut) % 2 == 1 and zeros > len(pairs) * (0.5 if width % 2 else 0.02)

    def parent(stem: str) -> int | None:
        cuts = [cut for cut in range(1, len(stem)) if cut not in inner or cut < len(stem) - 1]
        above = [stem[:cut].ljust(width, "0") for cut in cuts]
        return next((rows[code] for code in reversed(above) if code in rows), None)

    inner = set(filter(splits_a_level, range(1, width)))
    return list(map(parent, stems))


def _by_prefix(codes: Sequence[str], digits: list[str]) -> Parents:
    """The longest other code that each begins with, or else the narrowest range such as 31-33."""
    ranges = {
        row: (found[1], found[2])
        for row, found in enumerate(map(RANGE.fullmatch, codes))
        if found and len(found[1]) == len(found[2]) and found[1] < found[2]
    }
    lows = {low for low, _ in ranges.values() if low.isdigit()}
    if 2 * len(ranges) > len(codes) or not lows.isdisjoint(digits):
        ranges = {}  # The hyphen parts the levels.
    chapters = {code for code in digits if not code.strip("IVX")}
    chapters = chapters if "II" in chapters and any(map(str.isdigit, "".join(codes))) else set()
    rows = {c: row for row, c in enumerate(digits) if row not in ranges and c not in chapters}
    by_end = sorted(ranges.items(), key=lambda item: item[1][1])
    narrowest = sorted(by_end, key=lambda item: item[1][0], reverse=True)

    def parent(row: int) -> int | None:
        low, high = ranges.get(row, (digits[row], digits[row]))
        found = [rows[low[:cut]] for cut in range(len(low) - 1, 0, -1) if low[:cut] in rows]
        around = (r for r, (a, z) in narrowest if r != row and a <= low and high[: len(z)] <= z)
        return None if low in chapters else found[0] if found else next(around, None)

    return list(map(parent, range(len(codes))))


def _under_sections(codes: Sequence[str], parents: Parents) -> Parents:
    """Lettered sections, each followed by its numbered divisions, which do not spell it."""
    roots = [row for row, parent in enumerate(parents) if parent is None]
    sections = {row for row in roots if not re.search(r"\d", codes[row])}
    if 0 not in sections or 2 * sum(row + 1 in sections for row in sections) >= len(sections):
        return parents
    found, section = list(parents), 0
    for row in roots:
        if row in sections:
            section = row
        else:
            found[row] = section
    return found
