"""Heads: ``head(x, y)`` scores aligned rows, ``head.matrix(x, y)`` all pairs."""

from pairlab.heads.base import FactorisedHead, Head
from pairlab.heads.bilinear import Bilinear
from pairlab.heads.bregman import Bregman, RoleBregman, SharedBregman
from pairlab.heads.controls import Generality, TargetOnly
from pairlab.heads.cosine import Cosine
from pairlab.heads.euclidean import Euclidean, Mahalanobis, RoleEuclidean
from pairlab.heads.joint_metric import JointMetric
from pairlab.heads.mlp import MLP
from pairlab.heads.mrn import MRN
from pairlab.heads.order import Order
from pairlab.heads.poincare import Poincare
from pairlab.heads.siamese import Siamese
from pairlab.heads.structured import Structured, StructuredExact
from pairlab.heads.subspace import CCA, PLS

__all__ = [
    "CCA",
    "MLP",
    "MRN",
    "PLS",
    "Bilinear",
    "Bregman",
    "Cosine",
    "Euclidean",
    "FactorisedHead",
    "Generality",
    "Head",
    "JointMetric",
    "Mahalanobis",
    "Order",
    "Poincare",
    "RoleBregman",
    "RoleEuclidean",
    "SharedBregman",
    "Siamese",
    "Structured",
    "StructuredExact",
    "TargetOnly",
]
