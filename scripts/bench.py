"""Write results/benchmarks.md. With names (`python scripts/bench.py heads`), print those rows only.

With names and `--write`, those sections of the file are replaced and the others are kept.
On a busy machine, add `--shared` to count the CPU seconds of one thread.
`sweeps` takes about an hour. To try a part: `sweeps --narrow "hyperlex head=order seed=0,1"`.
"""

import argparse
import importlib
import multiprocessing
import os
import pkgutil
import platform
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from pathlib import Path

import benchmarks
from benchmarks.common import NARROW, SHARED, Row

from pairlab.common.files import write_text

PATH = Path(__file__).parents[1] / "results" / "benchmarks.md"
INTRO = """# Benchmarks

`make bench` measures all of these, and `python scripts/bench.py NAME --write` one section. A ratio
comes from one run, in which the two sides take turns. Where they should give the same answer, that
is checked. The data are generated, unless a row names its data set. [Speed and
limits](../docs/results.md#speed-and-limits) says what the figures depend on.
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
    setting = f"On {hardware()}."
    if os.environ.get(SHARED):
        setting += "\nWith `--shared`: times are CPU seconds of one thread, children included."
    lines = [setting, ""]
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chosen", nargs="*", metavar="NAME")
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--shared", action="store_true")
    parser.add_argument("--narrow", metavar="'EXPERIMENT OVERRIDE...'")
    given = parser.parse_args()
    if given.narrow:
        if given.write or given.chosen != ["sweeps"]:
            parser.error("--narrow goes with `sweeps` alone, and without --write")
        os.environ[NARROW] = given.narrow
    names = [m.name for m in pkgutil.iter_modules(benchmarks.__path__) if m.name != "common"]
    if unknown := [name for name in given.chosen if name not in names]:
        parser.error(f"there is no benchmark {unknown[0]}; choose from {', '.join(names)}")
    if given.shared:
        if "workers" in (given.chosen or names):
            parser.error("`workers` needs two idle cores, so name the other benchmarks")
        threads = ("OMP", "MKL", "OPENBLAS", "RAYON")
        os.environ.update({SHARED: "1"} | {f"{name}_NUM_THREADS": "1" for name in threads})
    for name in given.chosen or names:
        text = section(name)
        print(text, end="\n\n", flush=True)
        if given.write or not given.chosen:
            write(name, text)


if __name__ == "__main__":
    main()
