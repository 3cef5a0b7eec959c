"""``pairlab.fit`` and ``pairlab.compare``."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import Field
from typing import Any, TypeVar

from pairlab.common.errors import PairlabError
from pairlab.common.messages import suggestion
from pairlab.common.wording import called_from
from pairlab.encoders import encoding_on
from pairlab.fitting import workflow
from pairlab.fitting.options import COMPARE_OPTIONS, OPTIONS, Options, flag
from pairlab.model.model import Model
from pairlab.scoring.quality import Quality

Function = TypeVar("Function", bound=Callable[..., Any])


def _documents(options: Mapping[str, Field]) -> Callable[[Function], Function]:
    """Spell out ``**options`` in a function's signature and docstring."""

    def document(function: Any) -> Any:
        signature, keyword = inspect.signature(function), inspect.Parameter.KEYWORD_ONLY
        parameters = list(signature.parameters.values())[:-1]
        lines = [inspect.cleandoc(function.__doc__ or ""), "", Options.__doc__ or ""]
        for name, option in options.items():
            parameters.append(inspect.Parameter(name, keyword, default=option.default))
            shown = f"{name}=False" if flag(name).startswith("--no-") else name
            lines.append(f"    {shown}: {option.metadata['help']}")
        function.__signature__ = signature.replace(parameters=parameters)
        function.__doc__ = "\n".join(lines)
        return function

    return document


@_documents(OPTIONS)
@called_from("python")
def fit(*tables: Any, head: str | type | None = None, **options: Any) -> Model:
    """Train a model on your own data. ``print(model.quality)`` shows how well it does.

    ``tables`` are pairs or a taxonomy; one labelled table for ``task="similarity"``; or two tables,
    with ``matches`` or for ``task="crossmodal"``. Each is a path or a DataFrame, and pairs may be
    a list. ``head`` is a name that :func:`compare` lists, or a ``Head`` class or its dotted path.
    ``vectors`` may also be a dict, or a tuple ``(ids, matrix)``.
    """
    checked = _checked(options, OPTIONS)
    with encoding_on(checked.device):
        return workflow.fit(tables, head, checked)


@_documents(COMPARE_OPTIONS)
@called_from("python")
def compare(
    *tables: Any, heads: str | Sequence[str | type] | None = None, **options: Any
) -> Quality:
    """Train each of ``heads`` (by default, all) as :func:`fit` would, and recommend one.

    With ``finetune``, each of ``heads`` also trains with the encoder; by default, only the best.
    """
    if isinstance(heads, str):
        heads = [name.strip() for name in heads.split(",") if name.strip()]
    chosen = [heads] if isinstance(heads, type) else heads
    checked = _checked(options, COMPARE_OPTIONS)
    with encoding_on(checked.device):
        return workflow.compare(tables, chosen, checked)


def _checked(given: dict[str, Any], known: Mapping[str, Field]) -> Options:
    if unknown := [name for name in given if name not in known]:
        near = suggestion(unknown[0], [*known, "head", "heads"])
        raise PairlabError(f"There is no option {unknown[0]!r}.{near}")
    return Options(**given)
