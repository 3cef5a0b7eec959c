"""The argument parser. Each command imports what it needs, so ``--help`` is instant."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pairlab.cli import matching, process, stopping, training, using
from pairlab.cli.arguments import keywords
from pairlab.common.errors import PairlabError, Terminated
from pairlab.common.wording import called_from

EXAMPLES = """\
examples:
  pairlab compare pairs.csv
  pairlab fit pairs.csv --out model
  pairlab place model new-terms.txt --precision 0.9
  pairlab rank model queries.txt --top 3

A lower score means more related. `pairlab COMMAND --help` lists a command's options."""


def main(arguments: Sequence[str] | None = None) -> None:
    """The ``pairlab`` command. Each subcommand returns its result: a text, a table or nothing."""
    is_program = arguments is None
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if arguments[:1] == ["run"]:  # Hydra has its own parser.
        from pairlab.cli import sweep

        return sweep.main(arguments[1:])
    process.use_utf8()
    options = _parser().parse_args(arguments or ["--help"])
    if is_program and hasattr(options, "model"):  # The commands that use a saved model.
        process.collect_rarely()
    try:
        with stopping.on_signals(), process.notes_on_stderr():
            with process.output_to_stderr(), called_from("shell"):
                result = options.command(options)
            _write(result, getattr(options, "out", None))
        if is_program:
            os.dup2(2, 1)  # A library may still print as Python exits.
    except PairlabError as error:
        sys.exit(f"error: {error}")
    except MemoryError:
        sys.exit("error: Out of memory. Use fewer items, or shorter vectors")
    except KeyboardInterrupt:
        print("error: Interrupted before the command had finished", file=sys.stderr)
        sys.exit(130)
    except Terminated:
        print("error: Terminated (SIGTERM) before the command had finished", file=sys.stderr)
        raise
    except OSError as error:
        # Python flushes again as it exits, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141 if isinstance(error, BrokenPipeError) else f"error: {error}")


def _write(result: Any, out: Path | None) -> None:
    if isinstance(result, str):
        print(result)
    elif result is not None:
        from pairlab.io import write_table

        write_table(result, out)
    sys.stdout.flush()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "pairlab",
        description="Learned scores for pairs.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    training.add_commands(commands)
    using.add_commands(commands)
    matching.add_commands(commands)
    commands.add_parser("run", help="run an experiment, such as +experiment=hyperlex")
    report = commands.add_parser("report", help="redraw tables, figures and claims from runs.csv")
    report.add_argument("folder", type=Path, nargs="?", default=Path("outputs"))
    text = "say whether each row agrees with the tables in DIR, and write nothing"
    report.add_argument("--against", type=Path, metavar="DIR", help=text)
    report.set_defaults(command=_report)
    data = commands.add_parser("data", help="list the data sets, their terms, and which are here")
    data.set_defaults(command=_data)
    return parser


def _report(options: argparse.Namespace) -> str:
    keywords(options)
    from pairlab.report import compare, write_report

    if options.against:
        return compare(options.folder, options.against)
    return "\n".join(f"Wrote {path}" for path in write_report(options.folder))


def _data(_: argparse.Namespace) -> str:
    from pairlab.data.readers.sources import SOURCES

    lines = [f"{'data set':16}{'terms':20}status"]
    for source in SOURCES.values():
        status = f"present in {folder}" if (folder := source.find()) else "missing"
        lines.append(f"{source.name:16}{source.terms:20}{status}")
    return "\n".join(lines)
