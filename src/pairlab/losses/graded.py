"""A loss for pairs that people have rated."""

from torch import Tensor
from torch.nn.functional import cosine_similarity

from pairlab.common.shapes import same_shape, vector
from pairlab.losses.precision import widened


def correlation_loss(scores: Tensor, ratings: Tensor) -> Tensor:
    """1 − Pearson's correlation of −``scores`` with ``ratings``, both ``(n,)``.

    It ignores the scores' scale and offset, so it suits every head. A constant input gives 1.
    """
    scores, ratings = widened(vector(scores, "scores")), widened(vector(ratings, "ratings"))
    same_shape(scores=scores, ratings=ratings)
    return 1 + cosine_similarity(scores - scores.mean(), ratings - ratings.mean(), dim=0)
