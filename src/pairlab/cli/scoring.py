"""The commands ``score``, ``rank`` and ``explain``."""

import dataclasses
import json
from argparse import Namespace
from pathlib import Path
from typing import Any

from pairlab.cli.arguments import (
    READING,
    add_command,
    add_model,
    add_output,
    add_reading,
    add_vectors,
    load_model,
    options,
)

SHARED = ("vectors", "target_vectors", "features", "charset")


def add_commands(commands: Any) -> None:
    """Add score, rank and explain to a parser's subcommands."""
    text = "score pairs: source,target,score,reverse_score,probability"
    score = add_command(commands, _score, text)
    add_model(score)
    score.add_argument("pairs", type=Path, metavar="PAIRS", help="a table, or - for stdin")
    add_reading(score, "source", "target", "features")
    add_output(score)

    rank = add_command(commands, _rank, "find each query's best targets: source,rank,target,score")
    add_model(rank)
    rank.add_argument("queries", type=Path, metavar="QUERIES", help="one a line, or - for stdin")
    text = "one a line (default: the training items, less the query)"
    rank.add_argument("--candidates", type=Path, metavar="FILE", help=text)
    rank.add_argument("--top", type=int, default=10, metavar="K", help="(default: 10)")
    add_reading(rank, "text", "features")
    add_output(rank)

    explain = add_command(commands, _explain, "show both directions of one pair, and the evidence")
    add_model(explain)
    explain.add_argument("source", metavar="SOURCE")
    explain.add_argument("target", metavar="TARGET")
    explain.add_argument("--json", action="store_true", help="print JSON instead of text")
    metavar, text = READING["features"]
    explain.add_argument("--features", metavar=metavar, help=text)
    explain.add_argument("--charset", metavar="NAME", help="the encoding of the vectors' file")
    for parser in (score, rank, explain):
        add_vectors(parser)


def _score(given: Namespace) -> Any:
    chosen = options(given, *SHARED, "source", "target", "header")
    return load_model(given).score(given.pairs, **chosen)


def _rank(given: Namespace) -> Any:
    chosen = options(given, *SHARED, "candidates", "top", "text", "header")
    return load_model(given).rank(given.queries, **chosen)


def _explain(given: Namespace) -> str:
    chosen = options(given, *SHARED, "source", "target")
    found = load_model(given).explain(**chosen)
    return json.dumps(_plain(found), indent=1, ensure_ascii=False) if given.json else str(found)


def _plain(value: Any) -> Any:
    """Dataclasses and named tuples as dictionaries, at any depth."""
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {name: _plain(part) for name, part in value.items()}
    return [_plain(part) for part in value] if isinstance(value, list | tuple) else value
