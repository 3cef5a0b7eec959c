"""What the heads that answer "do these two share a label?" have in common."""

from abc import abstractmethod

from torch import Tensor

from pairlab.common.errors import PairlabError
from pairlab.heads import relu
from pairlab.heads.backbones import Backbone
from pairlab.heads.base import Head


class SimilarityHead(Head):
    """A symmetric head with a threshold of its own: a score below 0 means "the same label".

    Its network has a sub-network for each of the ``classes``, with ``width`` outputs, or one
    ``shared`` trunk with as many outputs in all; see :class:`Backbone`. The hinge loss sees
    score / ``a``.
    """

    symmetric = True
    one_pass = True

    def __init__(
        self,
        dim: int,
        classes: int,
        width: int,
        backbone: str,
        hidden: int,
        shared: bool,
        gain: float,
        a: float,
    ) -> None:
        super().__init__()
        for name, value in {"classes": classes, "width": width, "hidden": hidden}.items():
            if not isinstance(value, int) or value < 1:
                raise PairlabError(f"{name} is {value!r}; it must be a whole number of at least 1")
        if not (a > 0 and gain > 0):
            raise PairlabError(f"a is {a!r} and gain is {gain!r}; both must be above 0")
        self.a, towers = a, 1 if shared else classes
        self.network = Backbone(backbone, dim, hidden, classes * width, towers, gain)

    @abstractmethod
    def roles(self, outputs: Tensor) -> tuple[Tensor, Tensor]:
        """The network's outputs ``(n, classes · width)`` → source and target encodings."""

    def encode(self, x: Tensor) -> tuple[Tensor, Tensor]:
        return self.roles(self.network(x).to(x.dtype))

    def encode_source(self, x: Tensor) -> Tensor:
        return self.encode(x)[0]

    def encode_target(self, y: Tensor) -> Tensor:
        return self.encode(y)[1]

    def metric(self, scores: Tensor) -> Tensor:
        """F_a(scores), in [−1, 1]: the estimate of the true metric sgn(1 − 2η)."""
        return relu.sign(scores, self.a)

    def log_odds(self, scores: Tensor) -> Tensor:
        """The estimate of log((1 − η) / η), which the logistic loss sees."""
        return scores

    def probability(self, scores: Tensor) -> Tensor:
        """The estimate of η, the chance of a shared label. Only the logistic loss calibrates it."""
        return (-self.log_odds(scores)).sigmoid()
