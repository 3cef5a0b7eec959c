"""A head of the user's own, by its class or its dotted path."""

from pairlab.common.errors import PairlabError
from pairlab.common.imports import locate
from pairlab.heads.base import Head


def head_class(head: type | str) -> type[Head]:
    """The class that a caller gives, or names by its dotted path."""
    if isinstance(head, str) and "." not in head:
        raise PairlabError(f"The head is '{head}'; give its whole path, as in package.module.Class")
    kind = locate(head) if isinstance(head, str) else head
    if not (isinstance(kind, type) and issubclass(kind, Head)):
        raise PairlabError(f"The head must be a subclass of pairlab.heads.Head, not {kind!r:.100}")
    return kind
