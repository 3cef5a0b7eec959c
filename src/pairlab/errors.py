"""The error that the command line shows as a message, without a traceback."""


class PairlabError(ValueError):
    """Bad input, a bad setting or a failed run. The message names the cause."""


class Diverged(PairlabError):
    """Training reached a loss or weights that are not finite."""
