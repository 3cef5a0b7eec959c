"""The commands for users' own data: thin wrappers of the Python interface."""

import dataclasses
import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import pairlab
from pairlab.common.errors import PairlabError

TASKS = ("directed", "similarity", "crossmodal")


def add_commands(commands: Any) -> None:
    """Add compare, fit, score, rank and explain to a parser's subcommands."""

    def add(command: Any, text: str) -> ArgumentParser:
        name, description = command.__name__.strip("_"), f"{text[0].upper()}{text[1:]}."
        parser = commands.add_parser(name, help=text, description=description)
        parser.set_defaults(command=command)
        return parser

    compare = add(_compare, "train every head on your data, and recommend one")
    compare.add_argument("--out", type=Path, metavar="DIR", help="also write compare.csv and .txt")
    compare.add_argument("--heads", metavar="H,H", help="only these heads")
    _training(compare)

    fit = add(_fit, "train a model on your data, and say how good it is")
    fit.add_argument("--out", type=Path, metavar="MODEL", required=True, help="the folder to write")
    fit.add_argument("--force", action="store_true", help="replace the model in that folder")
    fit.add_argument("--head", metavar="H", help="a head that `compare` lists")
    _training(fit)

    score = add(_score, "score pairs: source,target,score,reverse_score,probability")
    _model(score)
    score.add_argument("pairs", type=Path, metavar="PAIRS", help="a table, or - for stdin")
    _columns(score)

    rank = add(_rank, "find each query's best targets: source,rank,target,score")
    _model(rank)
    rank.add_argument("queries", type=Path, metavar="QUERIES", help="one a line, or - for stdin")
    text = "one a line (default: the training items, less the query)"
    rank.add_argument("--candidates", type=Path, metavar="FILE", help=text)
    rank.add_argument("--top", type=int, default=10, metavar="K", help="(default: 10)")
    for parser in (score, rank):
        text = "a .csv, .tsv, .jsonl, .parquet or .xlsx file (default: CSV on stdout)"
        parser.add_argument("--out", type=Path, metavar="FILE", help=text)

    explain = add(_explain, "show both directions of one pair, and the nearest training pairs")
    _model(explain)
    explain.add_argument("source", metavar="SOURCE")
    explain.add_argument("target", metavar="TARGET")
    explain.add_argument("--json", action="store_true", help="print JSON instead of text")


def _training(parser: ArgumentParser) -> None:
    text = "a table (CSV, TSV, JSON Lines, Parquet, xlsx) or an OBO file; two for crossmodal"
    parser.add_argument("tables", type=Path, nargs="+", metavar="PAIRS", help=text)
    text = "ordered pairs (default), one labelled table, or two tables to match"
    parser.add_argument("--task", choices=TASKS, default="directed", help=text)
    text = "for texts: minilm (default), hashing (no download), a hub name or a folder"
    parser.add_argument("--encoder", metavar="E", help=text)
    text = "for ids: a table whose first column is the id, or an .npz file"
    parser.add_argument("--vectors", type=Path, metavar="FILE", help=text)
    _columns(parser)
    parser.add_argument("--label", metavar="COLUMN", help="(default: label)")
    text = "train for false positive rates up to this, and report the threshold"
    parser.add_argument("--max-fpr", type=float, metavar="RATE", help=text)
    parser.add_argument("--steps", type=int, metavar="N", help="(default: by the data's size)")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="for split and training")


def _columns(parser: ArgumentParser) -> None:
    parser.add_argument("--source", metavar="COLUMN", help="(default: source)")
    parser.add_argument("--target", metavar="COLUMN", help="(default: target)")
    text = "the first row is a pair"
    parser.add_argument("--no-header", dest="header", action="store_false", default=None, help=text)


def _model(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a folder that `fit` wrote")
    parser.add_argument("--vectors", type=Path, metavar="FILE", help="the vectors of new ids")
    text = "for a crossmodal model, those of new targets"
    parser.add_argument("--target-vectors", type=Path, metavar="FILE", help=text)
    parser.add_argument("--encoder", metavar="E", help="where the model's encoder has moved to")


def _options(given: Namespace, *names: str) -> dict[str, Any]:
    return {name: getattr(given, name) for name in names}


def _training_options(given: Namespace) -> dict[str, Any]:
    """A mistyped path is refused before the seconds that importing torch takes."""
    for path in filter(None, [*given.tables, given.vectors]):
        if str(path) != "-" and not path.exists():
            raise PairlabError(f"Cannot read {path}: No such file or directory")
    columns = _options(given, "source", "target", "label", "header")
    return columns | _options(given, "task", "encoder", "vectors", "max_fpr", "steps", "seed")


def _compare(given: Namespace) -> None:
    from pairlab.common.files import write_text
    from pairlab.io.output import write_table
    from pairlab.model.destination import check_writable

    options = _training_options(given)
    if given.out:
        check_writable(given.out)
    quality = pairlab.compare(*given.tables, heads=given.heads, **options)
    print(quality)
    if given.out:
        write_table(quality.table, given.out / "compare.csv")
        write_text(given.out / "compare.txt", f"{quality}\n")
        print(f"Wrote {given.out}", file=sys.stderr)


def _fit(given: Namespace) -> None:
    from pairlab.model.destination import check_destination

    options = _training_options(given)
    check_destination(given.out, given.force)
    model = pairlab.fit(*given.tables, head=given.head, **options)
    model.save(given.out, given.force)
    print(model.quality, flush=True)
    print(f"Wrote {given.out}", file=sys.stderr)


def _score(given: Namespace) -> None:
    from pairlab.io.output import check_output, write_table

    check_output(given.out)
    options = _options(given, "vectors", "target_vectors", "source", "target", "header")
    write_table(pairlab.load(given.model, given.encoder).score(given.pairs, **options), given.out)


def _rank(given: Namespace) -> None:
    from pairlab.io.output import check_output, write_table

    check_output(given.out)
    options = _options(given, "candidates", "top", "vectors", "target_vectors")
    write_table(pairlab.load(given.model, given.encoder).rank(given.queries, **options), given.out)


def _explain(given: Namespace) -> None:
    options = _options(given, "source", "target", "vectors", "target_vectors")
    found = pairlab.load(given.model, given.encoder).explain(**options)
    if given.json:
        fields = dataclasses.asdict(found) | {"nearest": [n._asdict() for n in found.nearest]}
        print(json.dumps(fields, indent=1, ensure_ascii=False))
    else:
        print(found)
