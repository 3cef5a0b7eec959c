"""Progress bars on stderr: silent for short work, sparse in a log file."""

import sys
from typing import Any

from tqdm import tqdm


def progress(description: str, total: float | None, **options: Any) -> tqdm:
    """A bar with the time left, which appears only once the work has taken a while."""
    live = sys.stderr.isatty()
    defaults = {"delay": 2 if live else 20, "mininterval": 0.2 if live else 20, "leave": False}
    return tqdm(desc=description, total=total, smoothing=0, **{**defaults, **options})
