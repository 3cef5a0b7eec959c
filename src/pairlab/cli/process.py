"""What every command does with its process: standard output, notes, and memory."""

import atexit
import gc
import io
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout


def use_utf8() -> None:
    """Names and formulas stay exact on standard output, in any locale."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")


def collect_rarely() -> None:
    """For a process that ends with its command, and that trains nothing and so leaves few cycles.

    Python's collector would walk through all of torch many times as it loads, and again at exit.
    """
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)


@contextmanager
def output_to_stderr() -> Iterator[None]:
    """Keep standard output for the result: what any library prints here goes to stderr."""
    sys.stdout.flush()
    result = os.dup(1)
    os.dup2(2, 1)  # Compiled code and child processes know nothing of sys.stdout.
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(result, 1)
        os.close(result)


class _Notes(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        message = record.getMessage()
        return f"note: {message}" if record.levelno >= logging.WARNING else message


@contextmanager
def notes_on_stderr() -> Iterator[None]:
    """Show the package's progress and notes."""
    log, handler = logging.getLogger("pairlab"), logging.StreamHandler()
    handler.setFormatter(_Notes())
    level, propagate = log.level, log.propagate
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
        log.propagate = propagate
