"""The commands that use a saved model. Each calls the method of ``Model`` with its name."""

import dataclasses
import json
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import Any

import pairlab
from pairlab.cli.arguments import add_command, add_options, add_output, keywords
from pairlab.cli.matching import add_match_arguments
from pairlab.common.arguments import check_not_an_input
from pairlab.common.errors import PairlabError
from pairlab.model.destination import check_is_model

PAIR_COLUMNS = ("source", "target", "header", "charset")


def add_commands(commands: Any) -> None:
    """Add them to a parser's subcommands."""

    def command(name: str, text: str, *options: str) -> ArgumentParser:
        parser = add_command(commands, name, partial(_call, name), text)
        add = parser.add_argument
        add("model", type=Path, metavar="MODEL", help="a folder that `fit` wrote")
        add("--encoder", metavar="E", help="where the model's encoder has moved to")
        add("--head", metavar="CLASS", help="package.module.Class, for a head of your own")
        text = "where a matching model's two tables have moved to"
        add("--tables", type=Path, nargs=2, metavar=("A", "B"), help=text)
        add_options(parser, options)
        return parser

    text = "find new terms' parents: source,rank,target,confidence,accepted"
    place = command("place", text, "separator", "charset")
    add = place.add_argument
    text = "one name a line, or a table of id, name, description and synonyms; - for stdin"
    add("new", type=Path, metavar="NEW", help=text)
    add("--top", type=int, default=1, metavar="K", help="parents for each term (default: 1)")
    text = "accept a first pick where held-out picks were right this often (default: 0.9)"
    add("--precision", type=float, default=0.9, metavar="P", help=text)

    text = "write this taxonomy to --out, in its own form, with the accepted and approved terms"
    add("--into", type=Path, metavar="TAXONOMY", help=text)

    text = "list the edges, the most doubtful first: source,target,confidence,suggested"
    audit = command("audit", text)

    text = "test a model on new pairs, beside its baselines"
    evaluate = command("evaluate", text, "items", "label", "positive", *PAIR_COLUMNS)
    evaluate.add_argument("pairs", type=Path, metavar="FILE", help="true or labelled pairs")

    text = "score pairs: source,target,score,reverse_score,probability"
    score = command("score", text, "features", *PAIR_COLUMNS)
    score.add_argument("pairs", type=Path, metavar="PAIRS", help="a table, or - for stdin")

    text = "find each query's best targets: source,rank,target,score"
    rank = command("rank", text, "text", "features", "header", "charset")
    rank.add_argument("queries", type=Path, metavar="QUERIES", help="one a line, or - for stdin")
    text = "one a line (default: the training items, less the query)"
    rank.add_argument("--candidates", type=Path, metavar="FILE", help=text)
    rank.add_argument("--top", type=int, default=10, metavar="K", help="(default: 10)")

    text = "show both directions of one pair, and the evidence"
    explain = command("explain", text, "features", "charset")
    explain.add_argument("source", metavar="SOURCE")
    explain.add_argument("target", metavar="TARGET")
    explain.add_argument("--json", action="store_true", help="print JSON instead of text")

    text = "match the records of two tables: source,target,confidence,accepted"
    match = command("match", text, "id", *PAIR_COLUMNS)
    add_match_arguments(match)

    text = "choose pairs for a person to answer: source,target,label,confidence"
    review = command("review", text, "charset")
    add = review.add_argument
    text = "new terms to place (default: a taxonomy's own edges, or a matching model's tables)"
    add("new", type=Path, nargs="?", metavar="NEW", help=text)
    add("--count", type=int, default=50, metavar="N", help="pairs to answer (default: 50)")
    text = "the precision at which the model accepts a parent (default: 0.9)"
    add("--precision", type=float, default=0.9, metavar="P", help=text)

    for parser in (place, review, evaluate, score, rank, explain):
        parser.add_argument("--vectors", type=Path, metavar="FILE", help="the vectors of new ids")
    for parser in (score, rank, explain):
        text = "for a crossmodal model, those of new targets"
        parser.add_argument("--target-vectors", type=Path, metavar="FILE", help=text)
    for parser in (place, review, audit, score, rank, match):
        add_output(parser)


def _call(method: str, given: Namespace) -> Any:
    """The model is opened once it is clear that the inputs are there and the result has a place."""
    arguments = keywords(given, "model", "encoder", "head", "tables", "out", "json")
    from pairlab.io import check_output

    out, is_taxonomy = getattr(given, "out", None), arguments.get("into") is not None
    if not is_taxonomy:
        check_output(out)
    elif out is None:
        raise PairlabError("--into needs --out, since the taxonomy that is read is never changed")
    check_is_model(given.model)
    model = pairlab.load(given.model, given.encoder, head=given.head, tables=given.tables)
    if model.task == "matching":  # It reads its tables where they are.
        check_not_an_input(out, *(given.tables or ()), *model.table_paths)
    if out and (is_taxonomy or method == "review"):  # These write more than a plain table.
        getattr(model, method)(**arguments, out=out)
        return None
    result = getattr(model, method)(**arguments)
    if getattr(given, "json", False):
        return json.dumps(_plain(result), indent=1, ensure_ascii=False)
    return result if hasattr(given, "out") else str(result)


def _plain(value: Any) -> Any:
    """Dataclasses and named tuples as dictionaries, at any depth."""
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {name: _plain(part) for name, part in value.items()}
    return [_plain(part) for part in value] if isinstance(value, list | tuple) else value
