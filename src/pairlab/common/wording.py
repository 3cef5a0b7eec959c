"""Advice in the words of the interface that was used.

Messages are written for the shell, with flags. A call from Python or from an experiment gets
them with its own keywords: ``--no-header`` becomes ``header=False``.
"""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

from pairlab.common.errors import PairlabError
from pairlab.common.messages import log

Interface = Literal["shell", "python", "experiment"]

SWITCHES = ("force", "finetune", "one_to_one", "fields")
# A flag, and its value if that can be told from the words of the sentence. Quoted text is the
# user's, and is matched only to be passed over.
FLAG = re.compile(
    r"(?<!\w)'[^'\n]*'"
    r"|(?<![^\s(`])--(?P<off>no-)?(?P<name>[a-z]+(?:-[a-z]+)*)"
    r"(?:[ =](?P<value>'[^'\n]*'|\d+(?:\.\d+)?|\w+(?:[._=]\w+)+|(?:cp|utf-)\d+"
    r"|(?:directed|similarity|crossmodal|minilm|hashing|hog|pixels|none)\b))?"
)

_interface: ContextVar[Interface | None] = ContextVar("interface", default=None)


def reworded(text: str, interface: Interface) -> str:
    """``text``, with its flags as ``interface`` spells them.

    >>> reworded("'a --b' needs --task similarity, --no-header or --max-fpr", "python")
    "'a --b' needs task='similarity', header=False or `max_fpr`"
    >>> reworded("Choose one with --label, as in --label 'kind'", "experiment")
    "Choose one with `data.label`, as in data.label='kind'"
    """

    def keyword(found: re.Match[str]) -> str:
        if not found["name"]:
            return found[0]
        name, value = found["name"].replace("-", "_"), found["value"]
        if found["off"] or name in SWITCHES:
            value = str(not found["off"])
        elif value and value[0].isalpha():
            value = repr(value)
        name = f"data.{name}" if interface == "experiment" else name
        return f"{name}={value}" if value else f"`{name}`"

    return text if interface == "shell" else FLAG.sub(keyword, text)


@contextmanager
def called_from(interface: Interface) -> Iterator[None]:
    """Word this block's errors and notes for ``interface``, unless an outer block has said."""
    if _interface.get():
        yield
        return
    token = _interface.set(interface)
    try:
        yield
    except PairlabError as error:
        error.args = (reworded(str(error), interface),)
        raise
    finally:
        _interface.reset(token)


def _reword_note(record: logging.LogRecord) -> bool:
    record.msg, record.args = reworded(record.getMessage(), _interface.get() or "shell"), ()
    return True


log.addFilter(_reword_note)
