"""``fit`` and ``compare``."""

import functools
import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, ParamSpec, TypeVar

from pairlab.common.errors import PairlabError
from pairlab.common.messages import suggestion
from pairlab.fitting import workflow
from pairlab.fitting.options import Options
from pairlab.model.model import Model
from pairlab.scoring.quality import Quality

Table = str | os.PathLike[str] | Any
"""A path, a DataFrame, or a list of pairs."""
TaskName = Literal["directed", "similarity", "crossmodal"]

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def _suggests_options(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Refuse a mistyped option as any other bad input is, and name the nearest one."""
    known = list(inspect.signature(function).parameters)[1:]

    @functools.wraps(function)
    def checked(*tables: Arguments.args, **options: Arguments.kwargs) -> Result:
        if unknown := [name for name in options if name not in known]:
            raise PairlabError(f"There is no option {unknown[0]!r}.{suggestion(unknown[0], known)}")
        return function(*tables, **options)

    return checked


@_suggests_options
def fit(
    *tables: Table,
    head: str | type | None = None,
    task: TaskName = "directed",
    encoder: Any = None,
    prompt: str | None = None,
    vectors: Any = None,
    source: str | None = None,
    target: str | None = None,
    label: str | None = None,
    header: bool | None = None,
    text: str | Sequence[str] | None = None,
    features: str | Sequence[str] | None = None,
    positive: str | float | Sequence[str | float] | None = None,
    charset: str | None = None,
    items: Table | None = None,
    separator: str | None = None,
    hierarchy: bool = True,
    matches: Table | None = None,
    columns: str | Mapping[str, str] | None = None,
    id: str | None = None,
    target_encoder: Any = None,
    max_fpr: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    finetune: bool = False,
    device: str = "cpu",
) -> Model:
    """Train a model on your own data. ``print(model.quality)`` shows how well it does.

    Args:
        tables: Pairs or a taxonomy; one labelled table for ``task="similarity"``; two tables with
            ``matches``, or for ``task="crossmodal"``. Each is a path or a DataFrame, and pairs
            may be a list.
        head: A name that :func:`compare` lists, or a subclass of ``Head`` or its dotted path.
        encoder: For texts: ``minilm``, ``hashing``, a hub name, a folder or a model object.
        prompt: What the encoder needs before each text, such as ``"query: "``.
        vectors: For ids: a path, a DataFrame, a dict or a tuple ``(ids, matrix)``.
        source, target, label: Columns, where their names do not say so.
        header: ``False`` says that the first row is data.
        text, features: The columns that hold an item's text, or its numbers.
        positive: The labels that mean related, where they are not 1 and 0.
        charset: The encoding of the text files, where it cannot be detected.
        items: A table of ``id``, ``name``, ``description`` and ``synonyms``. Pairs then name ids.
        separator: What stands between several parents in one cell.
        hierarchy: ``False`` counts only the listed pairs as related, and no further ancestors.
        matches: The known matches between two tables of records.
        columns: Pairs a column of the first table with one of the second: ``{"name": "title"}``.
        id: The id column of both tables of records, or ``"first=second"``.
        target_encoder: The encoder of the second table, if it is another.
        max_fpr: Train for false positive rates up to this, and report a threshold.
        steps: The most training steps. The default grows with the data.
        seed: Draws the split and the training run.
        finetune: Also train the encoder, and keep the result if validation data prefers it.
        device: Where to train: ``cpu``, ``cuda`` or ``cuda:N``. The model opens on any machine.
    """
    return workflow.fit(tables, head, _options(locals()))


@_suggests_options
def compare(
    *tables: Table,
    heads: str | Sequence[str | type] | None = None,
    task: TaskName = "directed",
    encoder: Any = None,
    prompt: str | None = None,
    vectors: Any = None,
    source: str | None = None,
    target: str | None = None,
    label: str | None = None,
    header: bool | None = None,
    text: str | Sequence[str] | None = None,
    features: str | Sequence[str] | None = None,
    positive: str | float | Sequence[str | float] | None = None,
    charset: str | None = None,
    items: Table | None = None,
    separator: str | None = None,
    hierarchy: bool = True,
    max_fpr: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    finetune: bool = False,
    device: str = "cpu",
) -> Quality:
    """Train each of ``heads`` (by default, all) as :func:`fit` would, and recommend one.

    With ``finetune``, each of ``heads`` also trains with the encoder; by default, only the best.
    """
    options = _options(locals())
    if isinstance(heads, str):
        heads = [name.strip() for name in heads.split(",") if name.strip()]
    return workflow.compare(tables, [heads] if isinstance(heads, type) else heads, options)


def _options(arguments: dict[str, Any]) -> Options:
    return Options(**{k: v for k, v in arguments.items() if k in Options.__dataclass_fields__})
