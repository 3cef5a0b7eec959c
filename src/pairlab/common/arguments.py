"""Checks of arguments that several commands take. The shell runs them before it loads torch."""

import os
from numbers import Integral, Real
from pathlib import Path

from pairlab.common.errors import PairlabError

MOST_REVIEWED = 5000


def check_top(top: object) -> None:
    """The number of candidates to show for each query."""
    if not isinstance(top, Integral) or int(top) < 1:
        raise PairlabError(f"--top is {top!r}; it must be a whole number of at least 1")


def check_precision(precision: object) -> None:
    """The share of accepted pairs that must be right."""
    if not isinstance(precision, Real) or not 0 < float(precision) < 1:
        raise PairlabError(f"--precision is {precision}; it must be a share, such as 0.9")


def check_count(count: object) -> None:
    """The number of pairs in a review."""
    if not isinstance(count, Integral) or not 1 <= int(count) <= MOST_REVIEWED:
        raise PairlabError(
            f"--count is {count!r}; it must be a whole number from 1 to {MOST_REVIEWED:,}"
        )


def check_not_an_input(out: object, *inputs: object) -> None:
    """Refuse to write a result over a file that it is made from."""
    files = [Path(path) for path in (out, *inputs) if isinstance(path, str | os.PathLike)]
    if not isinstance(out, str | os.PathLike) or not files[0].is_file():
        return
    # An input may be a term's name, and only os.path never raises on one that is too long.
    if any(os.path.isfile(file) and file.samefile(out) for file in files[1:]):  # noqa: PTH113
        raise PairlabError(f"--out is {out}, which is read. Choose another name")
