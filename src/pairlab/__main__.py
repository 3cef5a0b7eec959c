"""``python -m pairlab``."""

from pairlab.cli.main import main

main()
