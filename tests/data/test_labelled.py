import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import need

from pairlab.common.errors import PairlabError
from pairlab.data import synthetic
from pairlab.data.labels import Items, LabelledData
from pairlab.data.readers import fashion, mnist
from pairlab.tasks.similarity.batches import SimilarityData


def table(labels, features=None):
    features = np.arange(len(labels), dtype=np.float32)[:, None] if features is None else features
    items = Items(features, np.array(labels))
    return LabelledData(train=items, val=items, test=items)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: table([4, 4, 4]), "one class only"),
        (lambda: table([0.5, 0.5, 1.7]), "labels are continuous"),
        (lambda: table([1, 2, 3]), "No two train items share a label"),
        (lambda: table([1, 1, np.nan]), "none missing"),
        (lambda: table([1, 1, 2], np.array([[0], [np.nan], [0]])), "item 1 hold NaN"),
        (lambda: table([1, 1, 2], np.zeros((2, 1))), r"must be \(n, dim\)"),
        (lambda: SimilarityData(table([1, 1, 2]), batch_size=1), "at least 2"),
        (lambda: synthetic.clusters(classes=1), "one class only"),
        (lambda: synthetic.clusters(uncertain=0.1, classes=2), "at least 3 classes"),
        (lambda: synthetic.clusters(uncertain=-0.1), r"lie in \[0, 1\]"),
        (lambda: synthetic.clusters(uncertain=1.1), r"lie in \[0, 1\]"),
        (lambda: synthetic.clusters(uncertain=np.nan), r"lie in \[0, 1\]"),
        (lambda: synthetic.clusters(spread=-1), "radius"),
        (lambda: synthetic.clusters(dim=1), "dim is 1"),
    ],
)
def test_refusals_give_the_reason(make, message):
    with pytest.raises(PairlabError, match=message):
        make()


def test_a_batch_never_repeats_an_item():
    data = SimilarityData(table([0, 0, 1, 1, 7]), batch_size=128)
    batch = data.batch(np.random.default_rng(0))
    assert sorted(batch["ids"]) == [0, 1, 2, 3, 4]
    assert data.head_args == {"dim": 1, "classes": 3}


def test_a_sample_keeps_both_kinds_of_pair():
    ids, labels = table([*range(200), 17]).sample("val", 5)
    assert len(np.unique(ids)) == 5 and len(np.unique(labels)) == 4 and ids.min() >= 201


@given(st.integers(3, 12), st.integers(2, 12), st.floats(0, 6))
def test_balls_are_disjoint_so_p_is_a_function_of_x(classes, dim, spread):
    items = synthetic.clusters(0.3, classes, dim, spread, train=200, val=20, test=20).train
    apart = np.linalg.norm(items.features[:, None] - items.features, axis=2)
    differ = (items.probabilities[:, None] != items.probabilities).any(2)
    assert apart[differ].min() >= 0.99


@pytest.mark.parametrize(
    "make",
    [
        synthetic.wave,
        lambda train: synthetic.clusters(0.5, 4, train=train),
        lambda train: synthetic.clusters(0, 2, train=train),
    ],
)
def test_bayes_risk_is_the_true_metrics_risk_on_sampled_labels(make):
    data = make(train=200_000)
    (p, q), (y, z) = np.split(data.train.probabilities, 2), np.split(data.train.labels, 2)
    hinge = 1 + np.where(y == z, 1, -1) * np.sign(1 - 2 * (p * q).sum(1))
    assert hinge.mean() == pytest.approx(data.facts["bayes_risk"], abs=0.01)


def test_the_region_has_its_mass_and_spread():
    items = synthetic.clusters(uncertain=0.3, classes=3, spread=0.2).train
    region = (items.probabilities**2).sum(1) < 0.5
    assert region.mean() == pytest.approx(0.3, abs=0.03)
    assert np.linalg.norm(items.features[region], axis=1).max() == pytest.approx(0.2, abs=1e-3)


def test_the_wave_has_its_tsybakov_exponent():
    data = synthetic.wave(train=400_000)
    p, q = np.split(data.train.probabilities, 2)
    gaps, widths = np.abs((p * q).sum(1) - 0.5), np.array([0.002, 0.006, 0.02])
    slope = np.polyfit(np.log(widths), np.log((gaps[:, None] <= widths).mean(0)), 1)[0]
    assert slope == pytest.approx(data.facts["theta"], abs=0.07)


def test_test_items_follow_the_seed_and_not_the_training_size():
    small, large, other = (synthetic.wave(train=n, seed=s) for n, s in [(50, 0), (99, 0), (50, 1)])
    assert np.array_equal(small.test.features, large.test.features)
    assert not np.array_equal(small.test.features, other.test.features)


@pytest.fixture
def mock(tmp_path, monkeypatch):
    """FashionMNIST's four files, with 120 images whose pixels are 20 times their label."""
    folder, labels = tmp_path / "fashion_mnist", np.arange(120, dtype=np.uint8) % 10
    folder.mkdir()
    for name in fashion.SOURCE.files:
        array = 20 * np.tile(labels[:, None, None], (1, 28, 28)) if "images" in name else labels
        header = np.array([0x800 + array.ndim, *array.shape], ">i4").tobytes()
        (folder / f"{name}.gz").write_bytes(gzip.compress(header + array.tobytes()))
    monkeypatch.setenv("PAIRLAB_DATA", str(tmp_path))
    return folder


def test_any_fashion_classes_by_number_or_name(mock):
    data = fashion.read(["Bag", 1, 4])
    assert [len(items) for items in (data.train, data.val, data.test)] == [30, 6, 36]
    assert set(data.test.labels) == {1, 4, 8}
    assert np.allclose(data.train.features * 255, 20 * data.train.labels[:, None])
    for classes, message in [([3], "one class only"), ([0, 10], "no class 10")]:
        with pytest.raises(PairlabError, match=message):
            fashion.read(classes)


def test_a_cut_fashion_file_is_named(mock):
    path = mock / f"{fashion.SOURCE.files[0]}.gz"
    path.write_bytes(gzip.compress(gzip.decompress(path.read_bytes())[:-100]))
    with pytest.raises(PairlabError, match=r"train-images.* is not a whole IDX file"):
        fashion.read()


def test_the_files_and_checksums_are_torchvisions(mock, tmp_path):
    from torchvision import datasets

    for source, theirs in (mnist.SOURCE, datasets.MNIST), (fashion.SOURCE, datasets.FashionMNIST):
        ours = [(file.name, file.checksum.removeprefix("md5:")) for file in source.downloads]
        assert ours == theirs.resources
    images, labels = (mock / f"{name}.gz" for name in fashion.SOURCE.files[:2])
    (plain := tmp_path / "plain").write_bytes(gzip.decompress(images.read_bytes()))
    expected = datasets.mnist.read_image_file(str(plain)).flatten(1)
    assert np.array_equal(mnist.parse(images, labels)[0], expected)


def test_real_fashion_counts():
    need(fashion.SOURCE)
    data = fashion.read([7, 9])
    assert (len(data.train), len(data.val), len(data.test)) == (10_000, 2000, 2000)
    assert data.test.features.shape[1] == 784 and data.test.features.max() == 1
