"""Timing two things against each other, and the row that reports it."""

import os
import resource
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

SHARED = "PAIRLAB_BENCH_SHARED"  # `bench.py --shared` sets this variable.
NARROW = "PAIRLAB_BENCH_NARROW"  # And `--narrow` this one.


class Row(NamedTuple):
    """One line of the table. ``met`` is ``None`` where there is no target."""

    work: str
    beside: str
    measured: str
    target: str = ""
    met: bool | None = None


def clock() -> float:
    """Seconds by the wall; or on a shared machine, those of this process and its children."""
    if not os.environ.get(SHARED):
        return time.perf_counter()
    return time.process_time() + children_seconds()


def children_seconds() -> float:
    """The CPU seconds of the child processes that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(work: Callable[[], object]) -> float:
    """The seconds of one call."""
    start = clock()
    work()
    return clock() - start


def race(*contenders: Callable[[], object], repeats: int = 5) -> list[float]:
    """Median seconds of each, after a warm-up. They take turns, so that drift hits all alike.

    The order reverses each round, since one may find the memory that another has just freed.
    """
    times: list[list[float]] = [[] for _ in contenders]
    turns = list(zip(contenders, times, strict=True))
    for _ in range(repeats + 1):
        for contender, taken in turns:
            taken.append(timed(contender))
        turns.reverse()
    return [statistics.median(taken[1:]) for taken in times]


def at_most(work: str, beside: str, ours: float, theirs: float, limit: float) -> Row:
    """A row whose target is a ratio of times not to exceed."""
    measured = f"{ours / theirs:.2f}× ({ours:.3g} s against {theirs:.3g} s)"
    return Row(work, beside, measured, f"≤ {limit:g}×", ours <= limit * theirs)


def faster(work: str, beside: str, ours: float, theirs: float, factor: float) -> Row:
    """A row whose target is a speed-up."""
    measured = f"{theirs / ours:.3g}× faster ({ours:.3g} s against {theirs:.3g} s)"
    return Row(work, beside, measured, f"≥ {factor:g}× faster", theirs >= factor * ours)


def memory(work: str, limit: float | None = None) -> Row:
    """A row for this process's peak resident memory so far. Each module has its own process."""
    status = Path("/proc/self/status").read_text()
    peak = int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e9
    if limit is None:
        return Row(work, "", f"{peak:.2f} GB")
    return Row(work, "", f"{peak:.2f} GB", f"< {limit:g} GB", peak < limit)
