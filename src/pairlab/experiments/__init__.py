"""One config → one run record; one grid → ``runs.csv``."""
