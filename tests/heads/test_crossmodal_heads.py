import numpy as np
import pytest
import scipy.linalg
import torch
from sklearn.cross_decomposition import PLSSVD
from torch.testing import assert_close

from pairlab.common.errors import PairlabError
from pairlab.heads.joint_metric import JointMetric
from pairlab.heads.subspace import CCA, PLS


@pytest.fixture
def views():
    x = torch.randn(200, 5, dtype=torch.float64) @ torch.randn(5, 5).double()
    y = x[:, :3] + 2 * torch.randn(200, 3)
    return x - x.mean(0), y - y.mean(0)


def test_the_joint_metric_spans_two_dimensions():
    head, x, y = JointMetric(5, 3), torch.randn(4, 5), torch.randn(4, 3)
    head.metric.data = torch.randn(8, 8)
    z = torch.cat([x, -y], 1)
    assert_close(head.matrix(x, y).diag(), (z @ head.metric @ z.T).diag())


def test_the_euclidean_start():
    head, (x, y) = JointMetric(4, epsilon=0.01), torch.randn(2, 6, 4)
    head.start_euclidean()
    assert_close(head(x, y), ((x - y) ** 2 + 0.01 * (x**2 + y**2)).sum(1))
    with pytest.raises(PairlabError, match="same dimension"):
        JointMetric(4, 3).start_euclidean()


def test_cca_finds_the_cosines_of_the_principal_angles(views):
    x, y = views
    head = CCA(5, 3, ridge=1e-10).double().fit(x, y)
    found = torch.cosine_similarity(x @ head.source, y @ head.target, dim=0)
    assert np.allclose(found, np.cos(scipy.linalg.subspace_angles(x, y))[::-1])


def test_pls_equals_scikit_learns(views):
    head, theirs = PLS(5, 3, width=2).double().fit(*views), PLSSVD(2, scale=False).fit(*views)
    assert np.allclose(head.source @ head.target.T, theirs.x_weights_ @ theirs.y_weights_.T)


def test_an_unfitted_subspace_is_refused():
    with pytest.raises(PairlabError, match="CCA is not fitted"):
        CCA(3)(torch.ones(1, 3), torch.ones(1, 3))
