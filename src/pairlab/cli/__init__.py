"""The ``pairlab`` command."""
