"""Write results/benchmarks.md. With names (`python scripts/bench.py heads`), print those rows only.

With names and `--write`, the file is written all the same, and says what was left out.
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


def main(arguments: list[str]) -> None:
    chosen = [argument for argument in arguments if argument != "--write"]
    names = [m.name for m in pkgutil.iter_modules(benchmarks.__path__) if m.name != "common"]
    lines = ["| Work | Beside | Measured | Target | Met |", "|---|---|---|---|---|"]
    for name in chosen or names:
        # A fresh process each, so that peak memory belongs to one benchmark.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            for *cells, met in pool.submit(measure, name).result():
                cells.append("" if met is None else "yes" if met else "**no**")
                lines.append("| " + " | ".join(cells) + " |")
                print(lines[-1], flush=True)
    if not chosen or "--write" in arguments:
        from pairlab.common.files import write_text

        intro = (
            f"One run of `make bench` on {hardware()}. The data are generated. "
            "Where two sides should give the same answer, that is checked first."
        )
        if left_out := [f"`{name}`" for name in names if chosen and name not in chosen]:
            intro += f" **Not run:** {', '.join(left_out)}."
        path = Path(__file__).parents[1] / "results" / "benchmarks.md"
        write_text(path, "\n".join(["# Benchmarks", "", intro, "", *lines, ""]))


if __name__ == "__main__":
    main(sys.argv[1:])
