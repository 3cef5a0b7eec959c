"""Data sets in memory, their splits, and the readers of public ones. Imports no Lightning."""
