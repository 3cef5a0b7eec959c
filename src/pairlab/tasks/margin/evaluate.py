"""The checkpoints of a margin run, and what is measured at them once it ends."""

import copy
import math
from collections.abc import Iterable

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn.utils import vector_to_parameters

from pairlab.homogeneous import (
    Homogeneous,
    Linear,
    hard_margin,
    kkt_residual,
    l2_robustness,
    measure_margins,
)
from pairlab.homogeneous.optimum import path_residual
from pairlab.metrics.margins import Risk
from pairlab.tasks.base import Outcome
from pairlab.tasks.margin.batches import BinaryData

SPACING = 1.25  # The ratio between the steps of two checkpoints.
ATTACKS = 5  # Checkpoints that are attacked, from the fit to the end.
MOVE = 0.05  # The least share of the steps so far over which θ's move is measured.
ROUNDING = 1e-12  # A smaller relative fall of γ̃ is no fall.


class Trajectory:
    """Checkpoints (step, log t, θ), and the falls of the smoothed margin over every step.

    The fit, which is the first step with a smoothed margin, and the last step are always kept.
    """

    def __init__(self, theta: Tensor) -> None:
        self.kept: list[tuple[int, float, Tensor]] = []
        self.last = (0, math.nan, theta)
        self.fit_step, self.next_step = math.nan, 10.0
        self.previous = self.peak = self.largest_fall = 0.0
        self.falls = 0

    def add(self, theta: Tensor, log_time: float, smoothed: float) -> None:
        """Note one step, whose ``theta`` must not be changed afterwards."""
        step = self.last[0]
        if step >= self.next_step or step == self.fit_step:
            self.kept.append(self.last)
            self.next_step = step * SPACING
        self.last = (step + 1, log_time, theta)
        smoothed = 0.0 if math.isnan(smoothed) else smoothed  # Losing the fit is a whole fall.
        if smoothed and not self.peak:
            self.fit_step = step + 1
        if peak := max(self.peak, smoothed):
            self.falls += smoothed < self.previous * (1 - ROUNDING)
            self.largest_fall = max(self.largest_fall, 1 - smoothed / peak)
        self.previous, self.peak = smoothed, peak


def evaluate(
    head: Homogeneous, data: BinaryData, loss: Risk, trajectory: Trajectory, attacked: int
) -> Outcome:
    """The curve ``training`` over all checkpoints, and metrics of the fit and of the last step."""
    model, device = copy.deepcopy(head), next(head.parameters()).device
    x, y, test_x, test_y = (part.to(device) for part in (*data.train, *data.test))
    # A resumed run reads its earlier checkpoints to the CPU, and adds later ones on its device.
    points = [(step, t, theta.to(device)) for step, t, theta in (*trajectory.kept, trajectory.last)]
    fitted = [step for step, _, _ in points if step >= trajectory.fit_step]
    chosen = np.linspace(0, len(fitted) - 1, ATTACKS).round().astype(int)
    attack = {fitted[index] for index in chosen} if fitted else {trajectory.last[0]}
    rows = []
    for step, log_time, theta in points:
        vector_to_parameters(theta, model.parameters())
        row = {"step": step, "log_time": log_time}
        row |= measure_margins(model, x, y, head.degree, loss.name)
        row["test_acc"] = float(((test_y * model(test_x)).sign() + 1).mean() / 2)
        earlier = [weights for then, _, weights in points if then <= (1 - MOVE) * step]
        if earlier and step >= trajectory.fit_step:
            row["path_residual"] = path_residual(theta, earlier[-1])
        if step in attack:
            distances = l2_robustness(model, test_x[:attacked], test_y[:attacked])
            row["robustness"] = median(distances)
            row["train_robustness"] = float(l2_robustness(model, x, y).min())
            row["kkt_residual"] = kkt_residual(model, x, y, head.degree)
        rows.append(row)
    curve = pd.DataFrame(rows)
    metrics = {"fit_step": trajectory.fit_step}
    if isinstance(head, Linear):
        metrics["svm_margin"] = hard_margin(x, y)
        metrics["svm_ratio"] = rows[-1]["margin"] / metrics["svm_margin"]
    if fitted:
        metrics |= {"falls": trajectory.falls, "largest_fall": trajectory.largest_fall}
        metrics |= _after_fit(curve[curve["step"] >= trajectory.fit_step])
    return training_outcome(curve, head.degree, metrics)


def training_outcome(curve: pd.DataFrame, degree: float, more: dict[str, float]) -> Outcome:
    """The curve ``training``, and as metrics its last row, its best margin and ``more``."""
    metrics = curve.iloc[-1].rename({"step": "steps"}).to_dict()
    metrics |= {"degree": degree, "best_margin": curve["margin"].max(), **more}
    return Outcome({k: float(v) for k, v in metrics.items()}, {"training": curve.to_dict("list")})


def at_fit(fitted: pd.DataFrame, names: Iterable[str]) -> dict[str, float]:
    """These columns of the first row, as metrics."""
    return {f"{name}_at_fit": fitted[name].iloc[0] for name in names}


def median(distances: Tensor) -> float:
    """The lower of two middle values, since a failed attack's distance is infinite."""
    return float(distances.quantile(0.5, interpolation="lower"))


def _after_fit(curve: pd.DataFrame) -> dict[str, float]:
    names = ("margin", "test_acc", "robustness", "train_robustness", "kkt_residual")
    metrics = at_fit(curve, names)
    ranks = torch.tensor(curve[["margin", "test_acc"]].rank().to_numpy())
    if len(curve) > 2:
        metrics["margin_acc_spearman"] = float(ranks.T.corrcoef()[0, 1])
    # The rates are asymptotic, so they are fitted on the last two thirds of log t.
    late = curve[curve["log_time"] > max(1, curve["log_time"].iloc[-1] / 3)]
    if late["log_time"].nunique() > 2:
        clock = np.log(late["log_time"])
        metrics["norm_exponent"] = _slope(clock, np.log(late["norm"]))
        metrics["loss_exponent"] = -_slope(clock, late["log_loss"] + late["log_time"])
    return metrics


def _slope(x: pd.Series, y: pd.Series) -> float:
    return x.cov(y) / x.var()
