"""The former name of the baseline, until its importers have moved."""

from pairlab.tasks.directed.baseline import SignalsBaseline as SignalsRival

__all__ = ["SignalsRival"]
