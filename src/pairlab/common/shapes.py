"""Checks of tensors' shapes. Left unchecked, a wrong shape often broadcasts to a wrong number."""

from torch import Tensor

from pairlab.common.errors import PairlabError


def vector(values: Tensor, name: str) -> Tensor:
    """``(n,)`` values, which may be given as a column ``(n, 1)``."""
    if values.shape[1:] == (1,):
        return values[:, 0]
    if values.ndim != 1:
        raise PairlabError(f"{name} has the shape {tuple(values.shape)}; it must be (n,)")
    return values


def rows(values: Tensor, name: str, count: int) -> Tensor:
    """``(count, k)`` values, which for k = 1 may be given as ``(count,)``."""
    if values.ndim not in (1, 2) or len(values) != count:
        raise PairlabError(
            f"{name} has the shape {tuple(values.shape)}; it must be ({count},) or ({count}, k), "
            "with a row for each related pair"
        )
    return values if values.ndim == 2 else values[:, None]


def same_shape(**tensors: Tensor) -> None:
    """Refuse named tensors whose shapes differ."""
    if len({values.shape for values in tensors.values()}) > 1:
        shapes = " and ".join(f"{name} {tuple(values.shape)}" for name, values in tensors.items())
        raise PairlabError(f"The shapes must be the same, but are: {shapes}")


def booleans(values: Tensor, name: str) -> Tensor:
    """Booleans, which may be given as 0 and 1. Anything else, such as ±1 or a label, is refused."""
    flags = values.bool()
    if flags is not values and (flags != values).any():
        raise PairlabError(f"{name} must hold booleans, or 0 and 1")
    return flags
