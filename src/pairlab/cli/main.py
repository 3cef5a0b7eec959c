"""The argument parser. Each command imports what it needs, so ``--help`` is instant."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from pairlab.errors import PairlabError


def main(arguments: Sequence[str] | None = None) -> None:
    """The ``pairlab`` command."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if arguments[:1] == ["run"]:  # Hydra has its own parser.
        from pairlab.cli import sweep

        return sweep.main(arguments[1:])
    options = _parser().parse_args(arguments)
    try:
        options.command(options)
    except PairlabError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("pairlab", description="Learned scores for pairs.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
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
    from pairlab.data.sources import all_sources

    print(f"{'data set':16}{'terms':20}status")
    for source in all_sources():
        folder = source.find()
        print(f"{source.name:16}{source.terms:20}{f'present in {folder}' if folder else 'missing'}")
