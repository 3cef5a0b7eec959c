import numpy as np
import pytest
import torch
from safetensors.torch import load, save
from sklearn.decomposition import PCA
from torch.testing import assert_close

from pairlab.common.errors import PairlabError
from pairlab.encoders.reduction import Reducer, fit_reducers
from pairlab.encoders.scaling import Scaler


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


STANDARDISERS = {
    "scaler": lambda rows: Scaler(rows.shape[1]).fit(rows),
    "reducer": lambda rows: fit_reducers([rows], None, standardize=True)[0],
    "whitened": lambda rows: fit_reducers([rows], 40, standardize=True, whiten=1)[0],
}


@pytest.mark.parametrize("fit", STANDARDISERS.values(), ids=STANDARDISERS)
@pytest.mark.parametrize(
    ("mean", "spread"),
    # Two of MiniLM's features and one of MPNet's; then constants whose last bits differ.
    [(-1.2e-8, 1.6e-9), (0, 1e-33), (1.9e-6, 1.8e-7), (0.3, 2e-8), (1e9, 60)],
)
def test_a_constant_feature_stays_constant(fit, mean, spread):
    rows = 0.04 * torch.randn(200, 32)
    rows[:, 7] = mean + spread * torch.randn(200)
    scaler, elsewhere = fit(rows), rows.clone()
    elsewhere[:, 7] += 18 * spread  # As another runtime rounds it.
    assert_close(scaler(elsewhere), scaler(rows), atol=1e-4, rtol=0)


@pytest.mark.parametrize("name", ["scaler", "reducer"])
@pytest.mark.parametrize(
    "spreads", [[1e9, 1e9, 0.01], [40, 3, 1e-9], [1e6] * 30 + [0.01], [1e-9] * 30]
)
def test_a_feature_in_small_units_counts_like_the_others(name, spreads):
    rows = (5 + torch.randn(200, len(spreads))) * torch.tensor(spreads)
    found = STANDARDISERS[name](rows)(rows).std(0)
    assert_close(found, found[:1].expand_as(found))


def test_rounding_far_from_the_origin_is_no_axis():
    rows = torch.randn(200, 2) @ torch.randn(2, 6) + 10_000
    assert fit_reducers([rows], 6, whiten=1)[0].components == 2
