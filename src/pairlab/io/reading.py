"""What a user may say about a file, and what a reader says back."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from pairlab.common.errors import PairlabError
from pairlab.common.messages import listing, quote


@dataclass(frozen=True)
class Reading:
    """The options that settle how a file is read. Each is also a flag of the commands.

    A column is chosen by its name, in any letter case, or as ``column 2``. Several columns or
    labels are given as a list, or with commas between them; ``first:last`` is a run of columns.
    """

    source: str | None = None
    target: str | None = None
    label: str | None = None
    """``none`` says that no column holds labels, not even one called ``label``."""
    text: str | Sequence[str] | None = None
    features: str | Sequence[str] | None = None
    positive: str | float | Sequence[str | float] | None = None
    """The labels of related pairs. Any other label then means unrelated."""
    header: bool | None = None
    charset: str | None = None

    def __post_init__(self) -> None:
        try:
            "".encode(self.charset or "utf-8")
        except LookupError:
            raise PairlabError(
                f"--charset is {quote(self.charset)}, which is no encoding. Examples: utf-8, cp1251"
            ) from None


AS_FOUND = Reading()
"""No option: the file alone decides."""

Columns = dict[str, list[str]]
"""The columns that a reader used for each role: ``{"source": ["child"], "target": ["parent"]}``."""


def describe_columns(columns: Columns) -> str:
    """For a report: ``source 'child'; target 'parent'``."""
    return "; ".join(f"{role} {listing(names, 6)}" for role, names in columns.items())


@contextmanager
def quiet(logger: logging.Logger) -> Iterator[None]:
    """Drop a logger's notes for a while."""
    before, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = before
