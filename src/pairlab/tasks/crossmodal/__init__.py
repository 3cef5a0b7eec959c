"""Items in two modalities: which of them match?"""

from pairlab.tasks.crossmodal.task import CrossModalTask

__all__ = ["CrossModalTask"]
