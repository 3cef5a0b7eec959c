"""The commands ``fit`` and ``compare``."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import pairlab
from pairlab.cli.arguments import READING, add_command, add_reading
from pairlab.common.errors import PairlabError

TASKS = ("directed", "similarity", "crossmodal")
OWN = ("command", "tables", "out", "force")  # The arguments that the Python functions do not take.


def add_commands(commands: Any) -> None:
    """Add compare and fit to a parser's subcommands."""
    compare = add_command(commands, _compare, "train every head on your data, and recommend one")
    compare.add_argument("--out", type=Path, metavar="DIR", help="also write compare.csv and .txt")
    compare.add_argument("--heads", metavar="H,H", help="only these heads")
    _add_shared(compare)

    fit = add_command(commands, _fit, "train a model on your data, and say how good it is")
    fit.add_argument("--out", type=Path, metavar="MODEL", required=True, help="the folder to write")
    fit.add_argument("--force", action="store_true", help="replace the model in that folder")
    text = "a head that `compare` lists, or your own as package.module.Class"
    fit.add_argument("--head", metavar="H", help=text)
    _add_shared(fit)
    add = fit.add_argument_group("two tables of records").add_argument
    add("--matches", type=Path, metavar="FILE", help="the known matches: two columns of ids")
    add("--columns", metavar="A=B,A=B", help="columns that go together though their names differ")
    add("--id", metavar="COLUMN", help="the id column of both tables, or A=B (default: id)")
    add("--target-encoder", metavar="E", help="the second table's encoder (default: --encoder)")


def _add_shared(parser: ArgumentParser) -> None:
    add = parser.add_argument
    text = "a table (CSV, TSV, JSON Lines, Parquet, xlsx) or a taxonomy; or two tables"
    add("tables", type=Path, nargs="+", metavar="PAIRS", help=text)
    text = "ordered pairs (default), one labelled table, or two tables whose rows go together"
    add("--task", choices=TASKS, default="directed", help=text)
    text = (
        "for texts: minilm (default), hashing (no download), a hub name or a folder; "
        "for images: a timm model (default: resnet18), hog or pixels"
    )
    add("--encoder", metavar="E", help=text)
    add("--prompt", metavar="TEXT", help="what the encoder needs before each text, as 'query: '")
    text = "for ids: a table with an id column, GloVe or word2vec text, or an .npz file"
    add("--vectors", type=Path, metavar="FILE", help=text)
    text = "train for false positive rates up to this, and report the threshold"
    add("--max-fpr", type=float, metavar="RATE", help=text)
    add("--steps", type=int, metavar="N", help="(default: by the data's size)")
    add("--seed", type=int, default=0, metavar="N", help="for split and training")
    text = "also train the encoder, and keep that if validation prefers it (minutes on a CPU)"
    add("--finetune", action="store_true", help=text)
    add(
        "--device", default="cpu", metavar="D", help="where to train: cpu (default), cuda or cuda:N"
    )
    add_reading(parser, *READING)
    add = parser.add_argument_group("taxonomies").add_argument
    text = "a table of id, name, description and synonyms; the pairs then name ids"
    add("--items", type=Path, metavar="FILE", help=text)
    add("--separator", metavar="TEXT", help="what stands between several parents in one cell")
    text = "only the listed pairs are related, and no further ancestors"
    add("--no-hierarchy", dest="hierarchy", action="store_false", help=text)


def _options(given: Namespace) -> dict[str, Any]:
    """A mistyped path is refused before the seconds that importing torch takes."""
    options = {name: value for name, value in vars(given).items() if name not in OWN}
    for path in [*given.tables, *options.values()]:
        if isinstance(path, Path) and str(path) != "-" and not path.exists():
            raise PairlabError(f"Cannot read {path}: No such file or directory")
    return options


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
