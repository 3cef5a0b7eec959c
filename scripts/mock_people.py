"""Write a generated list of people with duplicates: `python scripts/mock_people.py DIR`.

The people are made up. A duplicate has typing errors, empty cells and swapped names.
"""

import random
import sys
from pathlib import Path

import pandas as pd

SYLLABLES = [consonant + vowel for consonant in "bcdfghjklmnprstvwz" for vowel in "aeiou"]
COLUMNS = ["first_name", "surname", "born", "street", "town", "email"]


def generate(size: int, seed: int = 0, repeats: float = 0.3) -> tuple[pd.DataFrame, list[int]]:
    """A table of ``size`` rows, and each row's person. A share ``repeats`` of rows repeat one."""
    rng = random.Random(seed)
    firsts, surnames, streets, towns = (
        [_word(rng) for _ in range(count)] for count in (300, 50 + size // 5, 50 + size // 10, 100)
    )
    people: list[list[str]] = []
    rows = []
    for _ in range(size):
        if people and rng.random() < repeats:
            person = rng.randrange(len(people))
            rows.append((person, _spoiled(rng, people[person])))
            continue
        first, surname = rng.choice(firsts), rng.choice(surnames)
        born = f"{rng.randint(1940, 2005)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
        email = f"{first[0]}.{surname}{rng.randrange(100)}@example.org".lower()
        people.append(
            [first, surname, born, f"{rng.choice(streets)} Road", rng.choice(towns), email]
        )
        rows.append((len(people) - 1, people[-1]))
    rng.shuffle(rows)
    table = pd.DataFrame([cells for _, cells in rows], columns=COLUMNS)
    table.insert(0, "id", [f"r{row}" for row in range(size)])
    return table, [person for person, _ in rows]


def write(folder: Path, size: int = 500) -> Path:
    """``people.csv``."""
    folder.mkdir(parents=True, exist_ok=True)
    generate(size)[0].to_csv(folder / "people.csv", index=False)
    return folder


def _word(rng: random.Random) -> str:
    return "".join(rng.choices(SYLLABLES, k=rng.randint(2, 4))).title()


def _spoiled(rng: random.Random, person: list[str]) -> list[str]:
    cells = list(person)
    for at, cell in enumerate(cells):
        slip, luck = rng.randrange(1, len(cell) - 1), rng.random()
        if luck < 0.1:
            cells[at] = ""
        elif luck < 0.25:
            cells[at] = cell[:slip] + cell[slip + 1] + cell[slip] + cell[slip + 2 :]
    if rng.random() < 0.1:
        cells[:2] = cells[1], cells[0]
    return cells


if __name__ == "__main__":
    write(Path(sys.argv[1]))
