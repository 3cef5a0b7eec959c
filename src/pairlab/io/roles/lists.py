"""The column of a table that lists queries or candidates."""

from collections.abc import Container, Iterable

from pairlab.common.errors import PairlabError
from pairlab.common.messages import listing, log, quote
from pairlab.io.cells import key
from pairlab.io.reading import Columns, Reading
from pairlab.io.roles.choices import all_chosen, chosen
from pairlab.io.roles.columns import Column, columns_of
from pairlab.io.roles.labelled import only_text
from pairlab.io.roles.pairs import usual_ends
from pairlab.io.table import Table

LIST_NAMES = {"source": ("source", "query"), "target": ("target", "candidate")}


def list_roles(
    table: Table,
    role: str,
    reading: Reading,
    by_id: bool,
    known: Container[str],
    fitted: Columns | None,
) -> list[int]:
    """The columns that name the queries (``role`` is ``source``) or the candidates."""
    end = "source" if role == "source" else "target"
    columns = [column for column in columns_of(table) if column.name]
    if len(columns) == 1:
        return [columns[0].index]

    def having(names: Iterable[str]) -> list[int]:
        return [found for name in names if (found := table.column(name)) is not None]

    own = having(LIST_NAMES[end])[:1]
    if option := (reading.source if end == "source" else reading.target):
        return [chosen(table, option)]
    if reading.text:
        try:
            return all_chosen(table, reading.text)
        except PairlabError:
            if not own:  # Else the option is meant for the command's other file.
                raise
    for names in ((fitted or {}).get(name, ()) for name in (end, "id" if by_id else "text")):
        if names and len(having(names)) == len(names):
            return having(names)
    if own:
        return own
    if len(usual := usual_ends(table.header)) == 1:
        return [usual[0][end == "target"]]

    ids = [column for column in columns if column.name.lower() == "id"]
    if by_id:
        found = having(("id", "item", "name", "text")) or [c.index for c in columns if c.named_id]
    elif ids and not table.has("text") and _are_known(ids[0], known):
        found = [ids[0].index]  # Such as an ontology's ids, which say more than its names.
    else:
        texts = [c for c in columns if c.is_text and not (c.named_id or c.named_remark)]
        found = having(("text", "name", "item"))
        if not found and texts and not table.guessed:
            found = [only_text(table, texts).index]
        found = found or [column.index for column in ids]
    if not found:
        raise PairlabError(
            f"{table.name} has the columns {listing([c.name for c in columns])}. Choose one with "
            "--text, or give a .txt file with one item a line"
        )
    log.info(f"{table.name}: read the column {quote(table.header[found[0]])}")
    return found[:1]


def _are_known(ids: Column, known: Container[str]) -> bool:
    """Numbers do not count: those of a new file match the model's only by chance."""
    return ids.is_text and all(key(text) in known for text in ids.texts)
