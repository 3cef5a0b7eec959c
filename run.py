"""Run an experiment: ``python run.py +experiment=hyperlex``. See docs/configuration.md."""

import sys

from pairlab.cli.sweep import main

if __name__ == "__main__":
    main(sys.argv[1:])
