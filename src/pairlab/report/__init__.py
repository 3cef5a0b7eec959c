"""``runs.csv`` and ``curves.csv`` → tables, figures and verdicts. Trains nothing."""
