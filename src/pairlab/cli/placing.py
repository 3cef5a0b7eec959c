"""The commands ``place``, ``audit`` and ``evaluate``."""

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

READING = ("source", "target", "label", "positive")


def add_commands(commands: Any) -> None:
    """Add place, audit and evaluate to a parser's subcommands."""
    text = "find new terms' parents: source,rank,target,confidence,accepted"
    place = add_command(commands, _place, text)
    add_model(place)
    add = place.add_argument
    text = "one name a line, or a table of id, name, description and synonyms; - for stdin"
    add("new", type=Path, metavar="NEW", help=text)
    add("--top", type=int, default=1, metavar="K", help="parents for each term (default: 1)")
    text = "accept a first pick where held-out picks were right this often (default: 0.9)"
    add("--precision", type=float, default=0.9, metavar="P", help=text)
    add("--vectors", type=Path, metavar="FILE", help="the vectors of new ids")
    add("--charset", metavar="NAME", help="the files' encoding, such as cp1251 (default: detected)")
    add_output(place)

    text = "list the edges, the most doubtful first: source,target,confidence,suggested"
    audit = add_command(commands, _audit, text)
    add_model(audit)
    add_output(audit)

    evaluate = add_command(commands, _evaluate, "test a model on new pairs, beside its rivals")
    add_model(evaluate)
    add = evaluate.add_argument
    add("file", type=Path, metavar="FILE", help="true pairs, or pairs with a label")
    add("--items", type=Path, metavar="FILE", help="the names and descriptions of new ids")
    add("--vectors", type=Path, metavar="FILE", help="the vectors of new ids")
    add_reading(evaluate, *READING)


def _place(given: Namespace) -> Any:
    chosen = options(given, "top", "precision", "vectors", "charset")
    return load_model(given).place(given.new, **chosen)


def _audit(given: Namespace) -> Any:
    return load_model(given).audit()


def _evaluate(given: Namespace) -> str:
    chosen = options(given, "items", "vectors", *READING, "header", "charset")
    return str(load_model(given).evaluate(given.file, **chosen))
