"""The judge: from the signals of a query's candidates to the chance that each is right."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from pairlab.placing.shortlist import Shortlist

FAR = 6.0  # A signal is clipped at this many standard deviations.
ABSENT = -1e4  # The logit of an empty place. It is finite, so that an empty row gives no NaN.
CANDIDATES = 1 << 14  # Judged at once.


class Judge(nn.Module):
    """The mean of a few small networks, each of which sees a query's candidates together.

    The candidates compete with each other and with "none of these" in a softmax. ``optional``
    names the signals whose absence is evidence too; any other missing value counts as that
    signal's mean.

    ``Judge(**judge.config)`` and ``load_state_dict`` restore it.
    """

    mean: Tensor
    spread: Tensor
    calibration: Tensor

    def __init__(
        self,
        names: Sequence[str],
        optional: Sequence[str] = (),
        members: int = 5,
        hidden: int = 32,
    ) -> None:
        super().__init__()
        self.names, self.members = tuple(names), members
        self.config: dict[str, Any] = {
            "names": list(names),
            "optional": list(optional),
            "members": members,
            "hidden": hidden,
        }
        self.optional = [self.names.index(name) for name in optional]
        self.register_buffer("mean", torch.zeros(len(names)))
        self.register_buffer("spread", torch.ones(len(names)))
        self.register_buffer("calibration", torch.tensor([1.0, 0.0]))  # A line in log-odds.
        inputs = len(names) + len(optional)
        self.linear, self.embed = _Layer(members, inputs, 1), _Layer(members, inputs, hidden)
        self.alone, self.among = _Layer(members, hidden, 1), _Layer(members, hidden, 1)
        self.context, self.none = _Layer(members, hidden, hidden), _Layer(members, hidden, 1)
        self.also = _Layer(members, hidden, 1)

    def reset(self, generator: torch.Generator) -> None:
        """Draw the first weights. The output layers stay at zero."""
        for layer in (self.embed, self.context):
            bound = 1 / math.sqrt(layer.weight.shape[1])
            nn.init.uniform_(layer.weight, -bound, bound, generator)

    def inputs(self, values: Tensor) -> Tensor:
        """Standardised signals, and a flag for each optional one that is missing."""
        scaled = ((values - self.mean) / self.spread).clamp_(-FAR, FAR).nan_to_num_(0.0)
        if not self.optional:
            return scaled
        return torch.cat([scaled, values[..., self.optional].isnan()], -1)

    def forward(self, inputs: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        """``(members, n, k, inputs)`` and ``(members, n, k)`` → each candidate's log-odds of being
        right, and the logits ``(members, n, k + 1)`` of the softmax, whose last is "none of these".
        """
        hidden = self.embed(inputs).relu()
        first = (self.linear(inputs) + self.alone(hidden))[..., 0].masked_fill(~present, ABSENT)
        # Each candidate is then compared with a summary of the query's likeliest ones.
        summary = first.softmax(-1)[..., None, :] @ hidden
        compared = (hidden + self.context(summary)).relu()
        logits = torch.cat([first + self.among(compared)[..., 0], self.none(summary)[..., 0]], -1)
        # A softmax shares its mass among several right answers. This gives each its due back.
        shares = logits.log_softmax(-1)[..., :-1]
        odds = shares - torch.log1p(-shares.clamp(-30, -1e-5).exp())
        return odds + self.also(compared)[..., 0], logits

    @torch.no_grad()
    def votes(self, shortlist: Shortlist) -> Tensor:
        """Each member's chance for each candidate, before calibration: ``(members, n, k)``."""
        if shortlist.names != self.names:
            odd = sorted(set(shortlist.names) ^ set(self.names)) or "their order"
            raise ValueError(f"The signals differ from those that the judge was fitted on: {odd}")
        chances = torch.empty(self.members, *shortlist.candidates.shape)
        step = max(1, CANDIDATES // shortlist.candidates.shape[1])
        for start in range(0, len(shortlist), step):
            part = shortlist[start : start + step]
            inputs = self.inputs(torch.from_numpy(part.values)).expand(self.members, -1, -1, -1)
            odds, _ = self(inputs, torch.from_numpy(part.candidates >= 0))
            chances[:, start : start + step] = odds.sigmoid()
        return chances

    def confidence(self, shortlist: Shortlist) -> np.ndarray:
        """The chance that each candidate is right: ``(n, k)``, with 0 in empty places."""
        return self.calibrated(self.votes(shortlist).mean(0), shortlist)

    def rank(self, shortlist: Shortlist) -> tuple[np.ndarray, np.ndarray]:
        """Each query's candidates, the likeliest first, and their confidence: two ``(n, k)``."""
        confidence = self.confidence(shortlist)
        order = np.argsort(-confidence, axis=1, kind="stable")
        candidates = np.take_along_axis(shortlist.candidates, order, 1)
        return candidates, np.take_along_axis(confidence, order, 1)

    def calibrated(self, chances: Tensor, shortlist: Shortlist) -> np.ndarray:
        """``chances`` ``(n, k)`` after the calibration line."""
        slope, intercept = self.calibration.double()
        found = torch.sigmoid(slope * log_odds(chances) + intercept).numpy()
        return np.where(shortlist.candidates >= 0, found, 0.0)

    def loss(self, odds: Tensor, logits: Tensor, labels: Tensor) -> Tensor:
        """The mean negative log-likelihood. ``labels`` are 1, 0, or −1 where unknown."""
        is_right, known = labels == 1, (labels >= 0).float()
        total = F.binary_cross_entropy_with_logits(odds, is_right.float(), known, reduction="sum")
        unanswered = ~is_right.any(-1, keepdim=True)
        possible = torch.cat([is_right | (unanswered & (labels < 0)), unanswered], -1)
        chosen = logits.masked_fill(~possible, ABSENT)
        total = total + (logits.logsumexp(-1) - chosen.logsumexp(-1)).sum()
        return total / labels[..., 0].numel()


def log_odds(chances: Tensor) -> Tensor:
    """Finite even at 0 and 1, and still in order among the smallest chances."""
    chances = chances.double().clamp(1e-40, 1 - 1e-7)
    return chances.log() - (-chances).log1p()


class _Layer(nn.Module):
    """One linear layer for each member, applied in a single product."""

    def __init__(self, members: int, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(members, inputs, outputs))
        self.bias = nn.Parameter(torch.zeros(members, 1, outputs))

    def forward(self, x: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, x.flatten(1, -2), self.weight).unflatten(1, x.shape[1:-1])
