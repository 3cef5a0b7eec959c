"""What the subcommands share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from pairlab.common.arguments import check_count, check_not_an_input, check_precision, check_top
from pairlab.common.errors import PairlabError
from pairlab.fitting.options import OPTIONS, flag

TYPES = {"FILE": Path, "N": int, "RATE": float}
CHECKS = {"top": check_top, "precision": check_precision, "count": check_count}


def add_command(
    commands: Any, name: str, command: Callable[[Namespace], Any], text: str
) -> ArgumentParser:
    """A subcommand, whose function returns a text, a table or ``None``."""
    description = f"{text[0].upper()}{text[1:]}."
    parser = commands.add_parser(name, help=text, description=description)
    parser.set_defaults(command=command)
    return parser


def add_options(parser: ArgumentParser, names: Iterable[str]) -> None:
    """Flags that mean what they do for ``fit``."""
    groups: dict[str | None, Any] = {None: parser}
    for name in names:
        option = OPTIONS[name]
        value, text, group = (option.metadata[key] for key in ("value", "help", "group"))
        how: dict[str, Any] = {"metavar": value, "type": TYPES.get(value, str)}
        if value is None:
            how = {"action": "store_false" if flag(name).startswith("--no-") else "store_true"}
        elif value == "FILES":
            how = {"action": "append", "metavar": "FILE", "type": Path}
        if group not in groups:
            groups[group] = parser.add_argument_group(group)
        groups[group].add_argument(flag(name), dest=name, default=option.default, help=text, **how)


def add_output(parser: ArgumentParser) -> None:
    """Where the table that the command returns is written."""
    text = "a .csv, .tsv, .jsonl, .parquet or .xlsx file (default: CSV on stdout)"
    parser.add_argument("--out", type=Path, metavar="FILE", help=text)


def keywords(given: Namespace, *own: str) -> dict[str, Any]:
    """The arguments for the Python interface: all but the command's ``own``.

    A mistyped path or number is refused here, before the seconds that importing torch takes.
    """
    chosen = {name: value for name, value in vars(given).items() if name not in ("command", *own)}
    for name, check in CHECKS.items():
        if chosen.get(name) is not None:
            check(chosen[name])
    for name, value in chosen.items():
        for path in value if isinstance(value, list) else [value]:
            if isinstance(path, Path) and str(path) != "-" and not path.exists():
                raise PairlabError(f"Cannot read {path}: No such file or directory")
            if isinstance(path, Path) and name != "previous":  # That is meant to be replaced.
                check_not_an_input(getattr(given, "out", None), path)
    return chosen
