"""Write two generated product lists and some of their matches: `python scripts/mock_shops.py DIR`.

The products are made up, and come in families that differ in little but a model number.
"""

import random
import sys
from pathlib import Path

import pandas as pd

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
THINGS = ["kettle", "toaster", "lamp", "speaker", "camera", "router", "printer", "drill", "fan"]
COLOURS = ["black", "white", "silver", "red", "blue", "green"]
FILLERS = ["new", "sale", "compact", "portable", "wireless", "digital", "classic", "premium"]


def generate(size: int, seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Two tables of ``size`` records, and all their matches. A fifth of each have no match."""
    rng = random.Random(seed)
    brands = [_word(rng) for _ in range(max(8, size // 100))]
    products = []
    while len(products) < size + size // 5:
        family = rng.choice(brands), _word(rng), rng.choice(THINGS), rng.uniform(10, 500)
        letters = "".join(rng.choices("abcdefghkmprstvwx", k=2))
        for number in rng.sample(range(100, 1000), rng.randint(1, 4)):
            products.append((*family, letters, number, rng.choice(COLOURS)))
    rng.shuffle(products)
    ours, theirs = (rng.sample(range(s, s + size), size) for s in (0, size // 5))
    shop = pd.DataFrame([_in_shop(rng, *products[i]) for i in ours])
    supplier = pd.DataFrame([_at_supplier(rng, *products[i]) for i in theirs])
    shop.insert(0, "id", [f"s{row}" for row in range(size)])
    supplier.insert(0, "id", [f"p{row}" for row in range(size)])
    rows = {product: row for row, product in enumerate(theirs)}
    matches = [(f"s{row}", f"p{rows[i]}") for row, i in enumerate(ours) if i in rows]
    return shop, supplier, pd.DataFrame(matches, columns=["source", "target"])


def write(folder: Path, size: int = 300) -> Path:
    """``shop.csv``, ``supplier.csv``, and half of the matches in ``matches.csv``."""
    shop, supplier, matches = generate(size)
    folder.mkdir(parents=True, exist_ok=True)
    shop.to_csv(folder / "shop.csv", index=False)
    supplier.to_csv(folder / "supplier.csv", index=False)
    matches[::2].to_csv(folder / "matches.csv", index=False)
    return folder


def _word(rng: random.Random) -> str:
    return "".join(rng.choices(SYLLABLES, k=3))


def _in_shop(rng, brand, line, thing, price, letters, number, colour) -> dict[str, str]:
    name = f"{brand} {line} {thing} {letters}-{number}, {colour}".title()
    return {"name": name, "brand": brand.title(), "price": f"${price * rng.uniform(1, 1.2):,.2f}"}


def _at_supplier(rng, brand, line, thing, price, letters, number, colour) -> dict[str, str]:
    if rng.random() < 0.2:
        slip = rng.randrange(len(line))
        line = line[:slip] + line[slip + 1 :]
    words = [line, thing, rng.choice(FILLERS)]
    for word, chance in ((brand, 0.6), (colour, 0.6), (f"{letters}{number}".upper(), 0.9)):
        if rng.random() < chance:
            words.insert(rng.randrange(len(words) + 1), word)
    return {
        "title": " ".join(words),
        "brand": brand if rng.random() < 0.7 else "",
        "price": f"{price * rng.uniform(0.9, 1.1):.2f}" if rng.random() < 0.8 else "",
    }


if __name__ == "__main__":
    write(Path(sys.argv[1]))
