"""Generated items whose label probabilities P_x are known, and so the true metric too."""

import math
from collections.abc import Callable

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.validation import at_least
from pairlab.data.labels import Items, LabelledData

CONFIDENCE = 0.95  # The chance that a cluster's point has the cluster's label.

Draw = Callable[[np.random.Generator, int], tuple[np.ndarray, np.ndarray]]
"""(rng, n) → points ``(n, dim)`` and their P_x ``(n, m)``."""


def clusters(
    uncertain: float = 0.4,
    classes: int = 5,
    dim: int = 10,
    spread: float = 1.0,
    train: int = 4000,
    val: int = 200,
    test: int = 1000,
    seed: int = 0,
) -> LabelledData:
    """m = ``classes`` confident clusters around an uncertain region of mass λ = ``uncertain``.

    The clusters are disjoint balls of radius 1: one on each axis, or on a circle if ``dim`` < m.
    The region is a ball of radius ``spread`` at the origin, where every label is as likely:
    η = 1/m < ½, even for neighbours.
    The fact ``bayes_risk`` is the least hinge risk, 1 − E|1 − 2η|.
    """
    if not 0 <= uncertain <= 1:
        raise PairlabError(f"uncertain (λ) is {uncertain}; it is a share, so it must lie in [0, 1]")
    if classes == 1:
        raise PairlabError("With one class only there is no dissimilar pair")
    if at_least(2, classes=classes) < 3 and uncertain > 0:
        raise PairlabError(
            "An uncertain region needs at least 3 classes: with 2, ‖P_x‖² is never below ½"
        )
    if not 0 <= spread < math.inf:
        raise PairlabError(f"spread is {spread}; it is a radius, so it must be finite and ≥ 0")
    centres = np.zeros((classes + 1, at_least(2, dim=dim)))
    orbit = max(5, spread + 2)
    if dim >= classes:
        centres[:-1, :classes] = orbit * np.eye(classes)
    else:
        angles = 2 * np.pi * np.arange(classes) / classes
        orbit = max(orbit, 1.5 / math.sin(math.pi / classes))
        centres[:-1, :2] = orbit * np.c_[np.cos(angles), np.sin(angles)]
    radii = np.r_[np.ones(classes), spread]
    mass = np.r_[np.full(classes, (1 - uncertain) / classes), uncertain]
    confident = np.where(np.eye(classes), CONFIDENCE, (1 - CONFIDENCE) / (classes - 1))
    chances = np.vstack([confident, np.full(classes, 1 / classes)])

    def draw(rng: np.random.Generator, n: int) -> tuple[np.ndarray, np.ndarray]:
        ball = rng.choice(classes + 1, n, p=mass)
        direction = rng.normal(size=(n, dim))
        length = radii[ball] * rng.random(n) ** (1 / dim) / np.linalg.norm(direction, axis=1)
        return centres[ball] + length[:, None] * direction, chances[ball]

    risk = 1 - mass @ np.abs(1 - 2 * chances @ chances.T) @ mass
    return _dataset(draw, seed, {"bayes_risk": float(risk)}, train=train, val=val, test=test)


def wave(
    dim: int = 2, train: int = 1000, val: int = 500, test: int = 1000, seed: int = 0
) -> LabelledData:
    """Three noisy labels on the cube [−1, 1]^dim, with p = ``dim``, r = 1 and θ = 1.

    P_x = (q, (1 − q)/2, (1 − q)/2), where q is a triangle wave along the first axis, shifted by
    sines of the others. It is Lipschitz and has kinks, so r = 1. q is uniform on [0, 1], and
    η = 1/3 + 3/2 · (q − 1/3)(q' − 1/3) crosses ½ with a slope, so P[|η − ½| ≤ t] ∝ t: θ = 1.
    """
    at_least(2, dim=dim)

    def draw(rng: np.random.Generator, n: int) -> tuple[np.ndarray, np.ndarray]:
        x = rng.uniform(-1, 1, (n, dim))
        phase = x[:, 0] / 2 + np.sin(np.pi * x[:, 1:]).mean(1) / 4
        q = np.abs(2 * (phase % 1) - 1)
        return x, np.c_[q, (1 - q) / 2, (1 - q) / 2]

    facts = {"bayes_risk": 25 / 36 - 2 * math.log(2) / 27, "p": dim, "r": 1, "theta": 1}
    return _dataset(draw, seed, facts, train=train, val=val, test=test)


def _dataset(draw: Draw, seed: int, facts: dict[str, float], **sizes: int) -> LabelledData:
    splits = []
    for index, (name, size) in enumerate(sizes.items()):
        # A stream a split: the test items stay the same when the training size changes.
        rng = np.random.default_rng([seed, index, 1])
        x, chances = draw(rng, at_least(3, **{name: size}))
        labels = rng.multinomial(1, chances).argmax(1)
        splits.append(Items(x.astype(np.float32), labels, chances))
    train, val, test = splits
    return LabelledData(train=train, val=val, test=test, facts={**facts}, note="Generated data.")
