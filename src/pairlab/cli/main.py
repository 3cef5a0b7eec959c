"""The argument parser. Each command imports what it needs, so ``--help`` is instant."""

import argparse
import io
import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pairlab.cli import own_data
from pairlab.common.errors import PairlabError

EXAMPLES = """\
examples:
  pairlab compare pairs.csv
  pairlab fit pairs.csv --out model
  pairlab rank model queries.txt --top 3

A lower score means more related. `pairlab COMMAND --help` lists a command's options."""


def main(arguments: Sequence[str] | None = None) -> None:
    """The ``pairlab`` command."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if arguments[:1] == ["run"]:  # Hydra has its own parser.
        from pairlab.cli import sweep

        return sweep.main(arguments[1:])
    options = _parser().parse_args(arguments or ["--help"])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Names stay exact in any locale.
    try:
        with _messages():
            options.command(options)
        sys.stdout.flush()
    except PairlabError as error:
        sys.exit(f"error: {error}")
    except MemoryError:
        sys.exit("error: Out of memory. Use fewer items, or shorter vectors")
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        # Python flushes again as it exits, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141 if isinstance(error, BrokenPipeError) else f"error: {error}")


class _Notes(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return "note: " * (record.levelno >= logging.WARNING) + record.getMessage()


@contextmanager
def _messages() -> Iterator[None]:
    """Show the package's progress and notes on stderr."""
    log, handler = logging.getLogger("pairlab"), logging.StreamHandler()
    handler.setFormatter(_Notes())
    before = log.level, log.propagate
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(before[0])
        log.propagate = before[1]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "pairlab",
        description="Learned scores for pairs.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    own_data.add_commands(commands)
    commands.add_parser("run", help="run an experiment, such as +experiment=hyperlex")
    report = commands.add_parser("report", help="redraw tables, figures and claims from runs.csv")
    report.add_argument("folder", type=Path, nargs="?", default=Path("outputs"))
    report.set_defaults(command=_report)
    data = commands.add_parser("data", help="list the data sets, their terms, and which are here")
    data.set_defaults(command=_data)
    return parser


def _report(options: argparse.Namespace) -> None:
    from pairlab.report.whole import write_report

    for path in write_report(options.folder):
        print(f"Wrote {path}")


def _data(_: argparse.Namespace) -> None:
    from pairlab.data.readers.sources import all_sources

    print(f"{'data set':16}{'terms':20}status")
    for source in all_sources():
        folder = source.find()
        print(f"{source.name:16}{source.terms:20}{f'present in {folder}' if folder else 'missing'}")
