"""Write results/benchmarks.md. With names (`python scripts/bench.py heads`), print those rows only.

With names and `--write`, those sections of the file are replaced and the others are kept.
"""

import importlib
import multiprocessing
import os
import pkgutil
import platform
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from pathlib import Path

import benchmarks
from benchmarks.common import Row

from pairlab.common.files import write_text

PATH = Path(__file__).parents[1] / "results" / "benchmarks.md"
INTRO = """# Benchmarks

`make bench` measures all of these, and `python scripts/bench.py NAME --write` one section. A ratio
comes from one run. Where two sides should give the same answer, that is checked first. The data
are generated, unless a row names its data set.
"""


def measure(name: str) -> list[Row]:
    try:
        return list(importlib.import_module(f"benchmarks.{name}").run())
    except ModuleNotFoundError as error:
        return [Row(name, "", f"skipped: needs `{error.name}`, from the `bench` extra")]


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    names = [line for line in info.read_text().splitlines() if "model name" in line]
    processor = names[0].partition(": ")[2] if names else platform.machine()
    return (
        f"{processor}, {os.cpu_count()} cores, no GPU; "
        f"Python {platform.python_version()}, torch {version('torch')}"
    )


def section(name: str) -> str:
    # A fresh process each, so that peak memory belongs to one benchmark.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        rows = pool.submit(measure, name).result()
    lines = [f"On {hardware()}.", ""]
    lines += ["| Work | Beside | Measured | Target | Met |", "|---|---|---|---|---|"]
    for *cells, met in rows:
        cells.append("" if met is None else "yes" if met else "**no**")
        lines.append("| " + " | ".join(cells) + " |")
    return "\n".join(lines)


def write(name: str, text: str) -> None:
    parts = PATH.read_text("utf-8").split("\n## ")[1:] if PATH.exists() else []
    sections = dict(part.strip().split("\n\n", 1) for part in parts) | {name: text}
    body = "".join(f"\n## {title}\n\n{sections[title]}\n" for title in sorted(sections))
    write_text(PATH, INTRO + body)


def main(arguments: list[str]) -> None:
    chosen = [argument for argument in arguments if argument != "--write"]
    names = [m.name for m in pkgutil.iter_modules(benchmarks.__path__) if m.name != "common"]
    for name in chosen or names:
        text = section(name)
        print(text, end="\n\n", flush=True)
        if not chosen or "--write" in arguments:
            write(name, text)


if __name__ == "__main__":
    main(sys.argv[1:])
