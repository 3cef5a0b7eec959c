import json

import numpy as np
import pytest
import torch
from PIL import Image
from support import need

from pairlab.common.errors import PairlabError
from pairlab.data.readers import cuhk, faces, fs2k, mfeat, wikipedia
from pairlab.data.splits import TEST, TRAIN, UNUSED, VAL
from pairlab.encoders.image import image_vectors

PEOPLE = ["nan", "NA", "null", "None", "007", "7", "7.0", "h", "i", "j"]
HEADER = "path,identity,modality"


@pytest.fixture
def rows(tmp_path):
    """Noise in place of faces, grey and colour mixed."""
    rng, rows = np.random.default_rng(0), []
    for number, person in enumerate(PEOPLE):
        for modality, shape in (("nir", (16, 16)), ("vis", (20, 16, 3))):
            name = f"{number}-{modality}.png"
            Image.fromarray(rng.integers(256, size=shape, dtype=np.uint8)).save(tmp_path / name)
            rows.append(f"{name},{person},{modality}")
    return rows


@pytest.fixture
def read(tmp_path):
    def read(lines, header=HEADER, **options):
        (tmp_path / "faces.csv").write_text("\n".join([header, *lines]))
        return faces.read(str(tmp_path / "faces.csv"), "pixels", **options)

    return read


def test_identities_keep_their_spelling_and_query_picks_the_side(rows, read):
    data, turned = read(rows), read(rows, query="vis")
    assert data.x_labels.tolist() == PEOPLE == data.y_labels.tolist()
    assert np.array_equal(data.x, turned.y) and not np.array_equal(data.x, data.y)


def test_a_manifest_may_be_saved_by_a_spreadsheet(rows, read):
    saved = read([row.replace(",", ";") + "\r" for row in rows], "\ufeffPath;Identity;Modality\r")
    assert saved.fingerprint == read(rows).fingerprint


def test_seeds_take_the_folds_in_turn_and_validation_comes_from_training(rows, read):
    first = [f"{row},{'test' if n < 6 else 'train'},1" for n, row in enumerate(rows)]
    second = [f"{row},{'train' if n < 12 else 'test'},2" for n, row in enumerate(rows[:-2])]
    data = read(first + second, HEADER + ",split,fold")
    assert np.flatnonzero(data.split(0)[0] == TEST).tolist() == [0, 1, 2]
    parts = data.split(1)[1]
    assert parts[6:].tolist() == [TEST, TEST, TEST, UNUSED] and set(parts[:6]) == {TRAIN, VAL}
    assert np.array_equal(data.split(2), data.split(0))


def test_an_identity_in_two_splits_is_named(rows, read):
    lines = [f"{row},{'test' if n < 9 else 'train'},3" for n, row in enumerate(rows)]
    with pytest.raises(PairlabError, match="'007' is in both test and train of fold 3"):
        read(lines, HEADER + ",split,fold")


def test_an_identity_with_one_modality_is_named(rows, read):
    with pytest.raises(PairlabError, match="no vis image: 'j'"):
        read(rows[:-1])
    with pytest.warns(UserWarning, match="'j'"):
        assert len(read(rows[:-1], distractors=True).x) == 10


@pytest.mark.parametrize("keep", [None, 0, 100])
def test_an_unreadable_image_is_named(rows, read, tmp_path, keep):
    image = tmp_path / "2-vis.png"
    image.unlink() if keep is None else image.write_bytes(image.read_bytes()[:keep])
    with pytest.raises(PairlabError, match=r"Cannot read the image .*2-vis\.png"):
        read(rows)


@pytest.mark.parametrize(
    ("lines", "header", "message"),
    [
        (["a.png,a"], "path,identity", "has no column 'modality'"),
        (["a.png,a,nir", "b.png,,vis"], HEADER, "line 3: 'identity' is empty"),
        (["a.png,a,nir,dev"], HEADER + ",split", "'dev' must be train, val or test"),
        (["a.png,a,nir"], HEADER, "need two modalities"),
        ([], HEADER, "has no rows"),
        (["a.png,a,nir", "a.png,b,vis"], HEADER, "a.png is listed with two identities"),
        (["a.png,a,nir,train", "b.png,a,vis,train"], HEADER + ",split", "test has no image"),
    ],
)
def test_a_bad_manifest_is_explained(read, lines, header, message):
    with pytest.raises(PairlabError, match=message):
        read(lines, header)


def test_features_follow_a_files_content(rows, tmp_path):
    first, second = tmp_path / "0-nir.png", tmp_path / "0-vis.png"
    before = image_vectors([first, second], "hog")
    first.write_bytes(second.read_bytes())
    assert not np.array_equal(*before)
    assert np.array_equal(image_vectors([first], "hog")[0], before[1])


def test_a_networks_features_follow_its_weights(rows, tmp_path, monkeypatch):
    import timm

    create, image = timm.create_model, [tmp_path / "0-vis.png"]
    monkeypatch.setattr(timm, "create_model", lambda name, **_: create(name, num_classes=0))
    vectors = []
    for seed in (0, 1):
        torch.manual_seed(seed)
        vectors.append(image_vectors(image, "timm/test_resnet"))
    assert vectors[0].shape == vectors[1].shape and not np.array_equal(*vectors)
    with pytest.raises(PairlabError, match="Cannot load the image features 'hogg'"):
        image_vectors(image, "hogg")


def test_cuhk():
    need(cuhk.SOURCE)
    data = cuhk.read("pixels")
    assert len(set(data.x_labels)) == 188 and sorted(data.x_labels) == sorted(data.y_labels)
    assert np.bincount(data.split(3)[0]).tolist() == [66, 22, 100]


@pytest.fixture
def fs2k_mock(tmp_path, monkeypatch):
    """Twelve pairs of flat greys, as the archive unpacks. Each third pair is for the test."""
    root, lists = tmp_path / "fs2k/FS2K", {"train": [], "test": []}
    for pair in range(12):
        group, number, suffix = 1 + pair % 2, pair // 2, ["jpg", "JPG", "png"][pair % 3]
        lists["train" if pair % 3 else "test"].append({"image_name": f"photo{group}/image{number}"})
        for name in (
            f"photo/photo{group}/image{number}.{suffix}",
            f"sketch/sketch{group}/sketch{number}.png",
        ):
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            Image.new("L", (16, 20), 20 * pair + 10 * name.startswith("photo")).save(root / name)
    for split, entries in lists.items():
        (root / f"anno_{split}.json").write_text(json.dumps(entries))
    monkeypatch.setenv("PAIRLAB_DATA", str(tmp_path))
    return root


def test_fs2k_pairs_sketches_with_photos_on_the_official_split(fs2k_mock):
    data = fs2k.read("pixels")
    sketches, photos = (np.round(255 * side[:, 0] / 10) for side in (data.x, data.y))
    assert np.array_equal(data.x_labels, data.y_labels) and np.array_equal(sketches + 1, photos)
    for seed in (0, 1):
        parts = data.split(seed)[0]
        assert sketches[parts == TEST].tolist() == [0, 6, 12, 18]
        assert np.bincount(parts).tolist() == [6, 2, 4]
    assert "reduced copies**, with a shorter side of 16" in data.note
    Image.new("L", (250, 250)).save(fs2k_mock / "photo/photo1/image0.jpg")
    assert "reduced" not in fs2k.read("pixels").note


def test_fs2k_names_what_is_missing_and_where_to_get_it(fs2k_mock, monkeypatch, no_network):
    monkeypatch.delenv("PAIRLAB_OFFLINE")
    (fs2k_mock / "sketch/sketch2/sketch0.png").unlink()
    with pytest.raises(PairlabError, match="needs sketch/sketch2/sketch0"):
        fs2k.read("pixels")
    (fs2k_mock / "anno_test.json").unlink()
    with pytest.raises(PairlabError, match=r"(?s)anno_test\.json.*by hand.*DengPingFan/FS2K"):
        fs2k.read("pixels")


def test_wikipedia():
    need(wikipedia.SOURCE)
    data = wikipedia.read(official=True)
    assert (data.x.shape, data.y.shape) == ((2866, 128), (2866, 10))
    assert np.flatnonzero(data.split(3)[0] == TEST).tolist() == list(range(2173, 2866))


def test_mfeat():
    need(mfeat.SOURCE)
    data = mfeat.read("fou", "mor")
    assert (data.x.shape, data.y.shape) == ((1994, 76), (1994, 6))
    assert set(data.x_labels) == set(range(10))
