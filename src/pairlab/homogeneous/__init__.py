"""Classifiers with Φ(cθ; x) = c^L Φ(θ; x), and what can be measured of them. Needs no Lightning."""

from pairlab.homogeneous.degree import find_degree
from pairlab.homogeneous.measure import measure_margins
from pairlab.homogeneous.networks import CNN, MLP, Homogeneous, Linear, PooledCNN, TwoTower
from pairlab.homogeneous.optimum import hard_margin, kkt_residual
from pairlab.homogeneous.robustness import l2_robustness

__all__ = [
    "CNN",
    "MLP",
    "Homogeneous",
    "Linear",
    "PooledCNN",
    "TwoTower",
    "find_degree",
    "hard_margin",
    "kkt_residual",
    "l2_robustness",
    "measure_margins",
]
