"""Columns that hold the paths of images, which must never be learned as text."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from pairlab.common.errors import PairlabError
from pairlab.common.messages import quote

if TYPE_CHECKING:
    from pairlab.io.names import Names

IMAGE = re.compile(
    r"\.(jpe?g|jfif|png|gif|bmp|tiff?|webp|p[bgpn]m|heic|avif|jp2|svg)(\?\S*)?$|^data:image/",
    re.IGNORECASE,
)


def are_images(names: Sequence[str]) -> bool:
    """Whether most of the first names end as an image's path or address does."""
    first = names[:200]
    return 2 * sum(bool(IMAGE.search(name[:1000])) for name in first) > len(first)


def image_paths(names: "Names", folder: Path) -> list[Path] | None:
    """The image of each name, or None if they are not paths of images.

    A relative path starts from ``folder``, which is the table's.
    """
    if not are_images(names.names):
        return None
    paths = []
    for row, name in enumerate(names.names):
        if re.match(r"\w+://|data:", name):
            raise PairlabError(
                f"{names.at(row)}: {quote(name)} is an address. Download the images, "
                "and give their paths"
            )
        path = folder / name.replace("\\", "/")  # As a table from Windows has them.
        if not _is_file(path):
            raise PairlabError(
                f"{names.at(row)}: there is no image {quote(name)}. "
                f"A relative path starts from {folder.resolve()}"
            )
        paths.append(path)
    return paths


def refuse_images(names: "Names") -> None:
    """Stop where paths of images would go to a text encoder."""
    if are_images(names.names):
        row = next(row for row, name in enumerate(names.names) if IMAGE.search(name[:1000]))
        raise PairlabError(
            f"{names.at(row)}: {quote(names.names[row])} is the path of an image, and only its "
            "file name would be read. Give the images' vectors with --vectors, or match two "
            "tables with `pairlab fit A B --matches FILE`, which reads images"
        )


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except (OSError, ValueError):  # Too long for a path, or not one at all.
        return False
