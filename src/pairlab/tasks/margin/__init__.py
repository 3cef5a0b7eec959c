"""Homogeneous classifiers, trained far past the point where they fit."""

from pairlab.tasks.margin.task import MarginTask

__all__ = ["MarginTask"]
