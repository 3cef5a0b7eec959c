"""Google's product taxonomy of 2021-09-21."""

from pairlab.data.readers.download import Download
from pairlab.data.readers.sources import Source
from pairlab.io import Taxonomy, read_taxonomy

SOURCE = Source(
    "product",
    terms="none stated",
    files=("taxonomy-with-ids.en-US.txt",),
    downloads=(
        Download(
            "https://raw.githubusercontent.com/oniks98/price-feed-pipeline/"
            "c3c2a49ddc61093ffe5f9238c6e0e28ad2087b5f/taxonomy-with-ids.en-US.txt",
            "437e5e43ab509835358b92f357e92c74a703b19b8f8e157561dc05692ab919c6",
        ),
    ),
)


def taxonomy() -> Taxonomy:
    """Its 5,595 categories, read as any path list is."""
    with SOURCE.open() as (path,):
        return read_taxonomy(path)
