"""Google's product taxonomy of 2021-09-21."""

from pairlab.data.readers.sources import SOURCES
from pairlab.io import Taxonomy, read_taxonomy

SOURCE = SOURCES["product"]


def taxonomy() -> Taxonomy:
    """Its 5,595 categories, read as any path list is."""
    with SOURCE.open() as (path,):
        return read_taxonomy(path)
