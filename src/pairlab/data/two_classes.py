from pairlab.data.classes import Binary

__all__ = ["Binary"]
