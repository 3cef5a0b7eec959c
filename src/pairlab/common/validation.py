"""Checks of settings that several packages make."""

from collections.abc import Sequence

from pairlab.common.errors import PairlabError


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


def at_least(least: int, **setting: int) -> int:
    """The value of one named setting, which must be a whole number from ``least`` up."""
    ((name, value),) = setting.items()
    if not isinstance(value, int) or value < least:
        raise PairlabError(f"{name} is {value!r}; it must be a whole number of at least {least}")
    return value
