"""The arguments that several commands share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pairlab

if TYPE_CHECKING:
    from pairlab.model.model import Model

READING = {
    "source": ("COLUMN", "by name, or as 'column 2' (default: by the header)"),
    "target": ("COLUMN", "likewise"),
    "label": ("COLUMN", "the column of labels, or none (default: label)"),
    "positive": ("LABELS", "the labels of related pairs, such as entailment; others are unrelated"),
    "text": ("COLUMNS", "the column of each item's text; several, as in name,city, are joined"),
    "features": ("COLUMNS", "the columns of numbers, as in x,y or first:last"),
}


def add_command(commands: Any, command: Callable[[Namespace], Any], text: str) -> ArgumentParser:
    """A subcommand named after its function, which returns a text, a table or ``None``."""
    name, description = command.__name__.strip("_"), f"{text[0].upper()}{text[1:]}."
    parser = commands.add_parser(name, help=text, description=description)
    parser.set_defaults(command=command)
    return parser


def add_model(parser: ArgumentParser) -> None:
    """MODEL, and what :func:`load_model` needs to open it."""
    parser.add_argument("model", type=Path, metavar="MODEL", help="a folder that `fit` wrote")
    parser.add_argument("--encoder", metavar="E", help="where the model's encoder has moved to")
    text = "package.module.Class, if the model has a head of your own"
    parser.add_argument("--head", metavar="CLASS", help=text)


def add_vectors(parser: ArgumentParser) -> None:
    """The vectors of items that the model does not know."""
    parser.add_argument("--vectors", type=Path, metavar="FILE", help="the vectors of new ids")
    text = "for a crossmodal model, those of new targets"
    parser.add_argument("--target-vectors", type=Path, metavar="FILE", help=text)


def add_reading(parser: ArgumentParser, *names: str) -> None:
    """The named options of ``READING``, and ``--no-header`` and ``--charset``."""
    add = parser.add_argument_group("reading files").add_argument
    for name in names:
        add(f"--{name}", metavar=READING[name][0], help=READING[name][1])
    text = "the first row is data; the columns are 'column 1', 'column 2', ..."
    add("--no-header", dest="header", action="store_false", default=None, help=text)
    text = "the files' encoding, such as cp1251 (default: UTF-8, UTF-16 or Windows-1252, detected)"
    add("--charset", metavar="NAME", help=text)


def add_output(parser: ArgumentParser) -> None:
    """Where the table that the command returns is written."""
    text = "a .csv, .tsv, .jsonl, .parquet or .xlsx file (default: CSV on stdout)"
    parser.add_argument("--out", type=Path, metavar="FILE", help=text)


def load_model(given: Namespace) -> "Model":
    """The model, once it is clear that the result could be written."""
    from pairlab.io import check_output

    check_output(getattr(given, "out", None))
    return pairlab.load(given.model, given.encoder, head=given.head)


def options(given: Namespace, *names: str) -> dict[str, Any]:
    """Some arguments, as the keywords of the Python interface."""
    return {name: getattr(given, name) for name in names}
