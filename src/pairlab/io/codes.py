"""A classification whose codes spell their parents: ``01``, ``01.1``, ``01.11``."""

import re
from collections import defaultdict
from collections.abc import Sequence

RANGE = re.compile(r"(\w+)\s?[-–]\s?(\w+)")
NO_PART = re.compile(r"\d{8}-\d|\d+\.0")  # Ends in a check digit, or as pandas writes a number.
MOST = 0.75


def parents_by_code(codes: Sequence[str]) -> list[int | None] | None:
    """The row of each code's parent, or None if the codes are mere ids.

    >>> parents_by_code(["A", "01", "01.1", "01.11", "02", "B", "05"])
    [None, 0, 1, 2, 0, None, 5]
    >>> parents_by_code(["1000", "1100", "1110", "1200", "2000"])
    [None, 0, 1, 0, None]
    """
    if all(map(NO_PART.fullmatch, codes)):
        codes = [code[:-2] for code in codes]
    digits = [re.sub(r"[\W_]", "", code) for code in codes]
    if _are_serial(digits) and not any("." in code for code in codes):
        return None
    if _is_outline(codes):
        rows = {code.rstrip("."): row for row, code in enumerate(codes)}
        parents = [rows.get(code.rstrip(".").rpartition(".")[0]) for code in codes]
    elif len(set(map(len, digits))) == 1:
        parents = _by_padding(digits)
    else:
        parents = _by_prefix(codes, digits)
    # Sections say nothing by themselves: any list has a first row.
    spelled = sum(parent is not None for parent in parents)
    parents = _under_sections(codes, parents)
    linked = sum(parent is not None for parent in parents)
    return parents if spelled and 2 * linked >= len(codes) else None


def parents_by_depth(depths: Sequence[int]) -> list[int | None] | None:
    """In an outline, a row's parent is the last row one level up. None if this is no outline."""
    top, parents = min(depths), []
    path: list[int] = []
    for row, depth in enumerate(depths):
        if depth - top > len(path):
            return None
        del path[depth - top :]
        parents.append(path[-1] if path else None)
        path.append(row)
    by_level = list(depths) == sorted(depths) and any(
        depths.count(depth) > 1 for depth in set(depths) - {max(depths)}
    )
    return None if by_level or top == max(depths) else parents


def _are_serial(digits: list[str]) -> bool:
    """Counting passes through 9 and 10, or leaves few gaps. The first digit of 12 is no parent."""
    found = [re.fullmatch(r"(\D*)(\d{1,18})", code) for code in digits]
    if not all(found) or len({match[1] for match in found if match}) > 1:
        return False
    numbers = {match[2] for match in found if match}
    values = set(map(int, numbers))
    if len(values) < len(numbers):  # Both 01 and 001.
        return False
    return {"9", "10"} <= numbers or len(values) > MOST * (max(values) - min(values) + 1)


def _is_outline(codes: Sequence[str]) -> bool:
    """Whether 1.10 follows 1.9, and is no child of 1.1."""
    steps: dict[str, set[str]] = defaultdict(set)
    for code in codes:
        stem, _, step = code.rstrip(".").rpartition(".")
        steps[stem].add(step)
    counts_on = [{"9", "10"} <= found for found in steps.values() if max(map(len, found)) > 1]
    return len(steps) > 1 and (not counts_on or 2 * sum(counts_on) > len(counts_on))


def _by_padding(digits: list[str]) -> list[int | None]:
    """Codes of one length end in zeros for the levels that they do not use."""
    rows, width = {code: row for row, code in enumerate(digits)}, len(digits[0])
    stems = [code.rstrip("0") for code in digits]

    def splits_a_level(cut: int) -> bool:
        """Where a level has two digits, one of them is often 0 though more follow."""
        pairs = [stem[cut - 1 : cut + 1] for stem in stems if len(stem) > cut]
        zeros = sum("0" in pair for pair in pairs)
        return (width - cut) % 2 == 1 and zeros > len(pairs) * (0.5 if width % 2 else 0.02)

    inner = set(filter(splits_a_level, range(1, width)))
    parents = []
    for stem in stems:
        cuts = range(len(stem) - 1, 0, -1)
        found = (
            rows.get(stem[:cut].ljust(width, "0"))
            for cut in cuts
            if cut not in inner or cut < len(stem) - 1
        )
        parents.append(next((row for row in found if row is not None), None))
    return parents


def _by_prefix(codes: Sequence[str], digits: list[str]) -> list[int | None]:
    """The longest other code that each begins with, or else the narrowest range such as 31-33."""
    ranges = {
        row: (found[1], found[2])
        for row, found in enumerate(map(RANGE.fullmatch, codes))
        if found and len(found[1]) == len(found[2]) and found[1] < found[2]
    }
    if 2 * len(ranges) > len(codes) or any(
        low in digits and low.isdigit() for low, _ in ranges.values()
    ):
        ranges = {}  # The hyphen parts the levels.
    rows = {code: row for row, code in enumerate(digits) if row not in ranges}
    narrowest = sorted(
        sorted(ranges, key=lambda r: ranges[r][1]), key=lambda r: ranges[r][0], reverse=True
    )
    parents = []
    for row, code in enumerate(digits):
        low, high = ranges.get(row, (code, code))
        found = [rows[low[:cut]] for cut in range(len(low) - 1, 0, -1) if low[:cut] in rows]
        found = found or [
            other
            for other in narrowest
            if other != row
            and ranges[other][0] <= low
            and high[: len(ranges[other][1])] <= ranges[other][1]
        ]
        parents.append(found[0] if found else None)
    return parents


def _under_sections(codes: Sequence[str], parents: list[int | None]) -> list[int | None]:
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
