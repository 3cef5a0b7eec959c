"""Unordered pairs: do two items share a label?"""

from pairlab.tasks.similarity.task import SimilarityTask

__all__ = ["SimilarityTask"]
