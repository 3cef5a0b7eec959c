"""Match the records of two tables."""
