"""The check that losses and metrics make of a range of false positive rates."""

from collections.abc import Sequence

from pairlab.errors import PairlabError


def as_fpr_range(fpr_range: Sequence[float]) -> tuple[float, float]:
    """``(α, β)`` with 0 ≤ α < β ≤ 1."""
    try:
        low, high = map(float, fpr_range)
    except (TypeError, ValueError):
        raise PairlabError(f"fpr_range is {fpr_range!r}; it must be two numbers") from None
    if not (0 <= low <= 1 and 0 <= high <= 1):
        raise PairlabError(f"The FPR range [{low:g}, {high:g}] must lie within [0, 1]")
    if low >= high:
        raise PairlabError(
            f"The FPR range [{low:g}, {high:g}] is empty: fpr_range must start below its end"
        )
    return low, high
