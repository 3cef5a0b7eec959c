"""``method=judge`` and ``method=signals``, which mean something for several kinds of data."""

from typing import Any

from pairlab.common.errors import PairlabError
from pairlab.data.dataset import Dataset
from pairlab.data.pairs import PairData
from pairlab.experiments import placing
from pairlab.tasks.base import Outcome
from pairlab.training.build import Settings


def run(settings: Settings, data: Dataset, method: str, **options: Any) -> Outcome:
    """Hand the run to the code for this kind of data."""
    if isinstance(data, PairData):
        return placing.run(settings, data, method, **options)
    raise PairlabError(f"method={method} needs directed pairs, not {type(data).__name__}")
