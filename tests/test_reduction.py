import numpy as np
import pytest
import torch
from safetensors.torch import load, save
from sklearn.decomposition import PCA
from torch.testing import assert_close

from pairlab.common.errors import PairlabError
from pairlab.encoders.reduction import Reducer, fit_reducers


@pytest.mark.parametrize("shape", [(60, 8), (8, 60)])
@pytest.mark.parametrize("whiten", [0, 1])
def test_equals_scikit_learns_pca_up_to_scale(shape, whiten):
    rows = torch.randn(shape) * torch.rand(shape[1]) + 5
    (reducer,) = fit_reducers([rows], 4, whiten=whiten)
    theirs = PCA(4, whiten=bool(whiten), svd_solver="full").fit_transform(rows.double().numpy())
    theirs /= np.sqrt((theirs**2).sum(1).mean())
    assert np.allclose(reducer(rows).abs(), abs(theirs), atol=1e-4)


def test_axes_without_variance_are_dropped():
    (reducer,) = fit_reducers([torch.randn(30, 2).repeat(1, 3)], 5, standardize=True, whiten=1)
    assert reducer.components == 2


def test_one_space_shares_its_axes_but_not_its_mean_or_scale():
    rows = torch.randn(20, 6)
    first, second = fit_reducers([rows, 3 * rows + 7], 4)
    assert_close(first(rows), second(3 * rows + 7))


@pytest.mark.parametrize("components", [None, 3])
def test_is_rebuilt_from_its_arguments_and_tensors(components):
    rows = torch.randn(20, 6)
    (reducer,) = fit_reducers([rows], components, standardize=True, unit=True)
    rebuilt = Reducer(**reducer.args)
    rebuilt.load_state_dict(load(save(reducer.state_dict())))
    assert torch.equal(rebuilt(rows), reducer(rows))


def test_a_constant_modality_is_refused():
    with pytest.raises(PairlabError, match="are the same"):
        fit_reducers([torch.full((7, 3), 0.1)], 2)
