"""Optimisers that the papers call for."""

from pairlab.optim.descent import ConstantStep, GradientFlow, LossBasedStep
from pairlab.optim.proximal import LogDetProximal

__all__ = [
    "ConstantStep",
    "GradientFlow",
    "LogDetProximal",
    "LossBasedStep",
]
