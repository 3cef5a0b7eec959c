"""A head as a loss for sentence-transformers' own trainer."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, pad

from pairlab.common.errors import PairlabError
from pairlab.losses.graded import correlation_loss
from pairlab.losses.ranking import softmax_loss

Features = dict[str, Any]


class HeadLoss(nn.Module):
    """Trains a head of the class ``head`` with ``model``, inside ``SentenceTransformerTrainer``.

    The data set's columns are the source, its target, and any number of negatives. Each target is
    ranked against the batch's others, and with the weight ``alpha`` against the reversed pair.
    With a column ``label`` or ``score``, the two columns are instead rated pairs.

    The head, built with ``arguments``, gets vectors whose features have a mean square of 1.
    """

    def __init__(
        self, model: Any, head: type, temperature: float = 5.0, alpha: float = 0.3, **arguments: Any
    ) -> None:
        super().__init__()
        if not isinstance(head, type):
            raise PairlabError(
                "HeadLoss takes a head's class and its arguments, so that a model can rebuild it: "
                "HeadLoss(model, RoleBregman, width=256)"
            )
        self.model, self.temperature, self.alpha = model, temperature, alpha
        self.arguments = {"dim": model.encode([""], show_progress_bar=False).shape[1], **arguments}
        self.head = head(**self.arguments).to(model.device)

    def forward(self, sentence_features: Iterable[Features], labels: Tensor | None) -> Tensor:
        columns = list(sentence_features)
        if len(columns) < 2 or (labels is not None and len(columns) > 2):
            raise PairlabError(
                f"HeadLoss got {len(columns)} columns of texts. It needs sources and targets, "
                "and then either negatives or a label"
            )
        x, *others = map(self._vectors, columns)
        with torch.autocast(x.device.type, enabled=False):  # A head's terms cancel.
            if labels is not None:
                return correlation_loss(self.head(x, others[0]), labels.float())
            scores = self.head.matrix(x, torch.cat(others))
            pos = scores.diagonal()
            loss = softmax_loss(
                pos, scores.masked_fill(_true(columns, scores), torch.inf), self.temperature
            )
            if self.alpha and not self.head.symmetric:
                loss = loss + self.alpha * softmax_loss(
                    pos, self.head(others[0], x), self.temperature
                )
            return loss

    def get_config_dict(self) -> dict[str, Any]:
        """What the trainer writes on the model card."""
        own = {"head": type(self.head).__name__, "temperature": self.temperature}
        return own | {"alpha": self.alpha, **self.arguments}

    def _vectors(self, features: Features) -> Tensor:
        dim = self.arguments["dim"]
        return normalize(self.model(features)["sentence_embedding"][:, :dim].float()) * dim**0.5


def _true(columns: list[Features], scores: Tensor) -> Tensor:
    """Which ``scores`` are no negatives: a text with itself, or a pair that the batch holds.

    Siblings share their parent, so without this most batches of a taxonomy would punish the truth.
    """
    if not all("attention_mask" in column and "input_ids" in column for column in columns):
        return torch.eye(*scores.shape, dtype=torch.bool, device=scores.device)
    tokens = [column["input_ids"].where(column["attention_mask"] > 0, -1) for column in columns]
    width = max(ids.shape[1] for ids in tokens)
    padded = torch.cat([pad(ids, (0, width - ids.shape[1]), value=-1) for ids in tokens])
    sources, candidates = padded.unique(dim=0, return_inverse=True)[1].tensor_split([len(scores)])
    pairs = sources[:, None] * len(padded) + candidates
    return torch.isin(pairs, pairs.diagonal()) | (sources[:, None] == candidates)
