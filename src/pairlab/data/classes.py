"""Examples in classes: the data of the margin task."""

from dataclasses import dataclass

import numpy as np

from pairlab.data.dataset import Dataset


@dataclass(frozen=True, kw_only=True, eq=False)
class Binary(Dataset):
    """Inputs ``(n, ...)`` with labels ``(n,)`` that are ±1 or two classes."""

    train_x: np.ndarray
    train_y: np.ndarray
    test_x: np.ndarray
    test_y: np.ndarray


@dataclass(frozen=True, kw_only=True, eq=False)
class Multiclass(Dataset):
    """Inputs ``(n, ...)`` with classes ``(n,)`` from 0. A run trains on ``train_size`` of them."""

    train_x: np.ndarray
    train_y: np.ndarray
    test_x: np.ndarray
    test_y: np.ndarray
    train_size: int
