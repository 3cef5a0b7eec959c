"""The command ``match``."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from pairlab.cli.arguments import (
    add_command,
    add_model,
    add_output,
    add_reading,
    load_model,
    options,
)


def add_commands(commands: Any) -> None:
    """Add match to a parser's subcommands."""
    text = "match the records of two tables: source,target,confidence,accepted"
    match = add_command(commands, _match, text)
    add_model(match)
    add = match.add_argument
    text = "a new first table, or a folder of images (default: the one that was fitted on)"
    add("sources", type=Path, nargs="?", metavar="A", help=text)
    add("targets", type=Path, nargs="?", metavar="B", help="the second table, which A needs")
    text = "judge only these pairs of ids: one row out for each row in"
    add("--pairs", type=Path, metavar="FILE", help=text)
    add("--one-to-one", action="store_true", help="accept at most one match for each record")
    text = "accept only what held-out pairs support at this precision (default: the best F1)"
    add("--precision", type=float, metavar="P", help=text)
    add("--id", metavar="COLUMN", help="the id column of A and B, or one for each: sku=asin")
    add_reading(match, "source", "target")
    add_output(match)


def _match(given: Namespace) -> Any:
    reading = options(given, "id", "source", "target", "header", "charset")
    chosen = options(given, "sources", "targets", "pairs", "one_to_one", "precision")
    return load_model(given).match(**chosen, **reading)
