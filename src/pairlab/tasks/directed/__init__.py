"""Ordered pairs: which target belongs to a source, and in which direction?"""

from pairlab.tasks.directed.task import DirectedTask

__all__ = ["DirectedTask"]
