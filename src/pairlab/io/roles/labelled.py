"""The item and the label of a table with an item in each row."""

from pairlab.common.errors import PairlabError
from pairlab.common.messages import listing, log, quote
from pairlab.io.reading import Reading
from pairlab.io.roles.choices import (
    WIDE,
    Roles,
    all_chosen,
    argument,
    label_and_split,
    mention_ignored,
    positions,
)
from pairlab.io.roles.columns import Column, columns_of
from pairlab.io.roles.vectors import id_of_vectors
from pairlab.io.table import Table


def labelled_roles(table: Table, reading: Reading, by_id: bool) -> Roles:
    """``text`` or ``features``, unless the rows are read ``by_id``; and id, label and split."""
    text = all_chosen(table, reading.text)
    features = [] if by_id else all_chosen(table, reading.features)  # Else they are the vectors'.
    if text and features:
        raise PairlabError("An item is a text or numbers: pass --text or --features, not both")
    item = {*text, *features}
    extras = label_and_split(table, reading, taken=item)
    if item.intersection(extras.get("label", ())):
        raise PairlabError(f"The column {quote(reading.label)} cannot be both label and item")
    free = [column for column in columns_of(table) if column.index not in positions(extras)]
    if not free:
        raise PairlabError(f"{table.name} has only the columns {listing(table.header)}: no items")
    if by_id:
        roles = {"id": text[:1] or [id_of_vectors(table, free).index]}
    else:
        if not item:
            text, features = _text_or_features(table, free)
        ids = _id(table, free, {*text, *features}, beside_text=bool(text))
        roles = {"id": ids, "text": text, "features": features}
    roles = {role: found for role, found in roles.items() if found} | extras
    used = set(positions(roles))
    mention_ignored(table, [column for column in free if column.index not in used])
    return roles


def _id(table: Table, free: list[Column], item: set[int], beside_text: bool) -> list[int]:
    """The column that names each row: ``id``, or a first one that looks like it, or an index."""
    if called_id := [c.index for c in free if c.name.lower() == "id" and c.index not in item]:
        return [table.require("id")] if len(called_id) > 1 else called_id
    index = [column for column in free if column.named_index and column.index not in item]
    first = next((column for column in free if not column.named_index), None)
    if first and first.index not in item and not (index and index[0].is_text):
        if beside_text:
            fits = first.named_item or (first.is_text and first.is_codes and first.distinct)
        else:
            fits = first.distinct and (first.named_item or first.is_text)
        if fits or first.named_id:
            return [first.index]
    names = [c for c in free if c.named_item and c.is_text and c.distinct and not beside_text]
    return [column.index for column in (*index, *names) if column.index not in item][:1]


def _text_or_features(table: Table, free: list[Column]) -> tuple[list[int], list[int]]:
    if any(column.name.lower() == "text" for column in free):
        return [table.require("text")], []
    if len(free) == 1 and free[0].is_text and free[0].name.lower() != "id":
        return [free[0].index], []
    content = [c for c in free if not (c.named_id or c.named_index or c.is_row_numbers)]
    if content and content[0].named_item and not content[0].is_text:
        del content[0]  # Items that are named by numbers.
    texts = [column for column in content if column.is_text]
    numbers = [column for column in content if not (column.is_text or column.has_no_numbers)]
    if not texts and not numbers:
        raise PairlabError(
            f"{table.name} needs a column of text (--text), columns of numbers (--features), "
            f"or --vectors. It has {listing(table.header)}"
        )
    if not numbers:
        return [only_text(table, texts).index], []
    _refuse_text_beside_numbers(table, texts, numbers)
    # What is neither words nor the id is read as numbers, so that "$5" is named, not dropped.
    ids = _id(table, free, {column.index for column in numbers}, beside_text=False)
    features = [column for column in content if not (column.has_no_numbers or column.is_images)]
    return [], [column.index for column in features if column.index not in ids]


def only_text(table: Table, texts: list[Column]) -> Column:
    """The one column that is likely to be the text."""
    likely = [c for c in texts if c.is_images or not (c.is_codes or c.named_remark)] or texts
    likely = [column for column in likely if column.named_text] or likely
    if len(likely) > 1:
        names = [column.name for column in likely]
        raise PairlabError(
            f"{table.name} has text in the columns {listing(names)}. Choose one, as in "
            f"--text {argument(names[:1])}, or join several, as in --text {argument(names[:2])}"
        )
    return likely[0]


def _refuse_text_beside_numbers(table: Table, texts: list[Column], numbers: list[Column]) -> None:
    """A few numbers beside a text may be the features, or only a year and a postcode."""
    if len(numbers) >= WIDE or any(column.is_list for column in numbers):
        return
    rivals = [column for column in texts if _could_be_the_item(column, len(numbers))]
    if not rivals:
        return
    first = rivals[0]
    are_measurements = len(numbers) >= 4 or sum(column.fractional for column in numbers) >= 2
    if are_measurements and len(rivals) == 1 and not first.is_sentences:
        if not first.is_images:
            log.warning(
                f"{table.name}: learning from the numbers. "
                f"To learn from {quote(first.name)} instead, pass --text {argument([first.name])}"
            )
        return
    words, features = ([column.name for column in kind] for kind in (rivals, numbers))
    if first.is_images:
        kind, advice = "image paths", "To match the images, use `pairlab fit A B --matches FILE`"
    else:
        kind, advice = "text", f"To learn from the text, pass --text {argument(words[:4])}"
    raise PairlabError(
        f"{table.name} has {kind} in {listing(words)} and numbers in {listing(features)}. "
        f"{advice}; to learn from the numbers, pass --features {argument(features)}"
    )


def _could_be_the_item(column: Column, numbers: int) -> bool:
    """Whether a column of text is more than a code, a category or a remark beside ``numbers``."""
    if column.is_images:
        return True
    if column.named_remark:
        return numbers == 1 and column.is_prose and column.distinct
    if column.is_codes:
        return False
    is_varied = len(set(column.texts)) > 2
    return column.is_prose or column.named_text or column.named_item or (numbers == 1 and is_varied)
