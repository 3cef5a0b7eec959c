"""Each module has `run()`, which yields the rows of results/benchmarks.md."""
