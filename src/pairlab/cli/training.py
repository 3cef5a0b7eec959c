"""The commands ``fit`` and ``compare``."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

import pairlab
from pairlab.cli.arguments import add_command, add_options, keywords
from pairlab.fitting.options import COMPARE_OPTIONS, OPTIONS, Options


def add_commands(commands: Any) -> None:
    """Add compare and fit to a parser's subcommands."""
    compare = add_command(
        commands, "compare", _compare, "train every head on your data, and recommend one"
    )
    compare.add_argument("--out", type=Path, metavar="DIR", help="also write compare.csv and .txt")
    compare.add_argument("--heads", metavar="H,H", help="only these heads")

    fit = add_command(commands, "fit", _fit, "train a model on your data, and say how good it is")
    fit.add_argument("--out", type=Path, metavar="MODEL", required=True, help="the folder to write")
    fit.add_argument("--force", action="store_true", help="replace the model in that folder")
    text = "a head that `compare` lists, or your own as package.module.Class"
    fit.add_argument("--head", metavar="H", help=text)

    for parser, options in ((compare, COMPARE_OPTIONS), (fit, OPTIONS)):
        text = "a table (CSV, TSV, JSON Lines, Parquet, xlsx) or a taxonomy; or two tables"
        parser.add_argument("tables", type=Path, nargs="+", metavar="PAIRS", help=text)
        add_options(parser, options)


def _options(given: Namespace) -> dict[str, Any]:
    """All that can be checked without torch is, since loading that takes seconds."""
    from pairlab.tasks.devices import trainer_on
    from pairlab.tasks.recipe import Recipe

    chosen = keywords(given, "out", "force")
    options = Options(**{name: value for name, value in chosen.items() if name in OPTIONS})
    options.check_tables(tables := chosen.pop("tables"))
    trainer_on(options.device)
    heads = (chosen.get("head") or chosen.get("heads") or "").replace(",", " ").split()
    for head in () if options.is_matching(tables) else heads:
        Recipe(options.task).check(head)
    return chosen


def _compare(given: Namespace) -> str:
    from pairlab.common.files import write_text
    from pairlab.io import write_table
    from pairlab.model.destination import check_writable

    options = _options(given)
    if given.out:
        check_writable(given.out)
    quality = pairlab.compare(*given.tables, **options)
    if given.out:
        write_table(quality.table, given.out / "compare.csv")
        write_text(given.out / "compare.txt", f"{quality}\n")
        print(f"Wrote {given.out}", file=sys.stderr)
    return str(quality)


def _fit(given: Namespace) -> str:
    from pairlab.model.destination import check_destination

    options = _options(given)
    check_destination(given.out, given.force)
    model = pairlab.fit(*given.tables, **options)
    model.save(given.out, given.force)
    print(f"Wrote {given.out}", file=sys.stderr)
    return str(model.quality)
