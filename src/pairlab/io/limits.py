"""The largest inputs. Past them a command is refused before the work starts."""

from pairlab.common.errors import PairlabError

LIMITS = {
    "bytes in a table": 4_000_000_000,
    "rows in a table": 20_000_000,
    "columns in a table": 100_000,
    "bytes without a line end": 250_000_000,
    "characters in a line": 16_000_000,
    "characters in a name": 100_000,
    "numbers in a vector": 65_536,
    "numbers in all vectors": 4_000_000_000,
    "rows of a ranking": 200_000_000,
    "rows in an xlsx sheet": 1_048_575,
    "characters in an xlsx cell": 32_767,
}


def within(limit: str, amount: int, where: object) -> None:
    """Refuse an ``amount`` above ``LIMITS[limit]``."""
    if amount > LIMITS[limit]:
        raise PairlabError(f"{where}: {amount:,} is over the limit of {LIMITS[limit]:,} {limit}")
