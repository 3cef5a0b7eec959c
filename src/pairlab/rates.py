"""The learning rate that the similarity paper proves, and network sizes that follow it."""

from pairlab.common.errors import PairlabError


def rate_exponent(p: float, r: float, theta: float) -> float:
    """(θ + 1) r / (p + (θ + 2) r): excess risk is O(n^−exponent), up to logarithms.

    ``p`` is the dimension, ``r`` the smoothness of P_x and ``theta`` the Tsybakov exponent.

    >>> rate_exponent(p=2, r=1, theta=1)
    0.4
    """
    if not (p > 0 and r > 0 and theta >= 0):
        raise PairlabError(f"The bound needs p > 0, r > 0 and θ ≥ 0, not {p}, {r} and {theta}")
    return (theta + 1) * r / (p + (theta + 2) * r)


def grown(at_1000: float, power: float, n: int) -> float:
    """``at_1000`` · (n / 1000)^``power``, rounded if ``at_1000`` is an integer.

    >>> grown(32, 0.2, n=32_000)
    64
    """
    value = at_1000 * (n / 1000) ** power
    return round(value) if isinstance(at_1000, int) else value
