"""The command ``dedupe``, and the arguments of ``match``."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import pairlab
from pairlab.cli.arguments import add_command, add_options, add_output, keywords
from pairlab.common.errors import PairlabError


def add_commands(commands: Any) -> None:
    """Add dedupe to a parser's subcommands."""
    text = "find the duplicates in one table: its rows, with group and confidence"
    dedupe = add_command(commands, "dedupe", _dedupe, text)
    add = dedupe.add_argument
    text = "CSV, TSV, JSON Lines, Parquet or xlsx; - for stdin"
    add("table", type=Path, metavar="TABLE", help=text)
    text = "pairs of ids that are duplicates, or with the label 0 that are not"
    add("--matches", type=Path, metavar="FILE", help=text)
    add("--previous", type=Path, metavar="FILE", help="an earlier result, whose group ids are kept")
    add("--review", type=Path, metavar="FILE", help="also write pairs for a person to answer")
    add("--count", type=int, default=50, metavar="N", help="pairs in that review (default: 50)")
    add("--id", metavar="COLUMN", help="the id column (default: id, or the rows' numbers)")
    add("--seed", type=int, default=0, metavar="N", help="draws a large table's training pairs")
    add_options(dedupe, ("reviewed", "source", "target", "label", "positive", "charset"))
    add_output(dedupe)


def add_match_arguments(match: ArgumentParser) -> None:
    """What ``match`` takes besides the model."""
    add = match.add_argument
    text = "a new first table, or a folder of images (default: the one that was fitted on)"
    add("sources", type=Path, nargs="?", metavar="A", help=text)
    add("targets", type=Path, nargs="?", metavar="B", help="the second table, which A needs")
    text = "judge only these pairs of ids: one row out for each row in"
    add("--pairs", type=Path, metavar="FILE", help=text)
    add("--one-to-one", action="store_true", help="accept at most one match for each record")
    text = "accept only as much as can be expected to have this precision"
    add("--precision", type=float, metavar="P", help=text)
    add("--fields", action="store_true", help="add both records' columns, ready to join")


def _dedupe(given: Namespace) -> Any:
    arguments = keywords(given, "out", "review")
    from pairlab.io import check_output

    check_output(given.out)
    if given.out and given.review and given.out.resolve() == given.review.resolve():
        raise PairlabError("--out and --review name the same file")
    return pairlab.dedupe(**arguments, review=given.review)
