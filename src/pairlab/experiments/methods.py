"""``method=judge`` and ``method=signals``, which mean something for several kinds of data."""

from typing import Any

from pairlab.common.errors import PairlabError
from pairlab.data.dataset import Dataset
from pairlab.data.pairs import PairData
from pairlab.data.two_tables import TwoTables
from pairlab.experiments import matching, placing
from pairlab.tasks.base import Outcome
from pairlab.tasks.build import Settings


def run(settings: Settings, data: Dataset, method: str, **options: Any) -> Outcome:
    """Hand the run to the code for this kind of data."""
    if isinstance(data, TwoTables):
        return matching.run(settings, data, method, **options)
    if method == "tfidf":
        raise PairlabError("method=tfidf needs two tables of records, as in +experiment=matching")
    if isinstance(data, PairData):
        return placing.run(settings, data, method, **options)
    raise PairlabError(
        f"method={method} needs directed pairs or records, not {type(data).__name__}"
    )
