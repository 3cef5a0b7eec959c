from pairlab.encoders import View, Views, views

__all__ = ["View", "Views", "views"]
