"""The text format of GloVe, word2vec and fastText: a word and its numbers, with spaces between."""

import re
from collections import Counter
from itertools import islice

from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, log
from pairlab.io.cells import Grid, Rows
from pairlab.io.file import File

NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|[-+]?inf|nan", re.IGNORECASE)


def read_word_vectors(file: File) -> Grid | None:
    """The rows of such a file, or None if it is not one."""
    lines = list(islice(filter(str.strip, file.table_lines()), 20))
    widths = Counter(map(_numbers_at_end, lines[1:] or lines))
    width = max(widths, key=lambda number: widths[number], default=0)
    if not width:
        return None
    # word2vec begins with the numbers of rows and columns.
    sizes = re.fullmatch(rf"(\d+) +{width}", lines[0].strip()) if width > 1 else None
    return Grid(_rows(file, width, int(sizes[1]) if sizes else None), delimiter=" ")


def _numbers_at_end(line: str) -> int:
    parts = [part for part in line.rstrip().split(" ") if part]
    if "\t" in line:
        return 0
    numbers = 0
    while numbers < len(parts) - 1 and NUMBER.fullmatch(parts[-1 - numbers]):
        numbers += 1
    word = " ".join(parts[: len(parts) - numbers])
    is_csv = len(word) > 1 and re.search("[,;|]", word)  # As in "dog, 0.5" or "0.5,item 7".
    return 0 if is_csv else numbers


def _rows(file: File, width: int, stated: int | None) -> Rows:
    lines = ((number, line) for number, line in enumerate(file.table_lines(), 1) if line.strip())
    if stated is not None:
        next(lines)
    found = 0
    for number, line in lines:
        found += 1
        cells = line.rsplit(maxsplit=width)  # A few words hold spaces.
        if len(cells) == width and line[0].isspace():
            log.warning(f"{file.name}, line {number}: skipped a word that is only white space")
        elif len(cells) <= width or (" " in cells[0] and _is_extra(cells[0])):
            raise PairlabError(
                f"{file.name}, line {number}: expected a word and {count(width, 'number')}"
            )
        else:
            yield number, cells
    if stated is not None and found < stated:
        raise PairlabError(
            f"{file.name} has {count(found, 'vector')}, but its first line says {stated:,}. "
            "If the file was cut on purpose, delete that line"
        )


def _is_extra(word: str) -> bool:
    """Whether a word with a space in it ends in a decimal, which is one number too many."""
    last = word.split()[-1]
    return "." in last and bool(NUMBER.fullmatch(last))
