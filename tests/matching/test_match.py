"""`fit A B --matches`, and what its model can do."""

import json
import re
import shlex
from contextlib import chdir

import mock_shops
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from support import ROOT

import pairlab
from pairlab import PairlabError, matching
from pairlab.cli.main import main
from pairlab.encoders import HashingEncoder
from pairlab.matching.signals import HEAD
from pairlab.tasks.recipe import matching_settings

SHOP, SUPPLIER, TRUTH = mock_shops.generate(300)
GUIDE = (ROOT / "docs" / "match.md").read_text()


def pairs_of(found):
    if "accepted" in found:
        found = found[found.accepted == 1]
    return set(zip(found.source, found.target, strict=True))


def f1(found, truth):
    return 2 * len(pairs_of(found) & pairs_of(truth)) / (len(pairs_of(found)) + len(truth))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Where the guide has been followed, with the encoder that needs no download."""
    with chdir(folder := mock_shops.write(tmp_path_factory.mktemp("guide"))):
        for line in re.search(r"```sh\n(.*?)```", GUIDE, re.DOTALL)[1].splitlines():
            arguments = shlex.split(line)[1:]
            if arguments[0] == "fit":
                arguments += ["--encoder", "hashing"]
            main(arguments)
        exec(re.search(r"```python\n(.*?)```", GUIDE, re.DOTALL)[1], {})
    return folder


@pytest.fixture(scope="module")
def model(folder):
    return pairlab.load(folder / "model")


def test_the_guide_ends_in_accepted_matches(folder):
    found = pd.read_csv(folder / "found.csv")
    assert list(found) == ["source", "target", "confidence", "accepted"]
    assert found.source.tolist() == SHOP.id.tolist()
    accepted = pairs_of(pd.read_csv(folder / "accepted.csv"))
    assert accepted == pairs_of(found)
    assert len(accepted & pairs_of(TRUTH)) > 0.93 * len(accepted)
    assert len(accepted & pairs_of(TRUTH[1::2])) > 0.8 * len(TRUTH[1::2])


def test_the_report_is_at_full_size_beside_tf_idf(model):
    table = model.quality.table.set_index("method")
    assert set(table.pairs) == {"full size"} and table.f1["judge (`match`)"] > table.f1["TF-IDF"]


def test_a_pair_has_one_confidence_however_it_is_asked(model):
    found = model.match()
    asked = pd.concat([found[::-1], found[:1]], ignore_index=True)
    pd.testing.assert_frame_equal(model.match(pairs=asked), asked)
    far = pd.DataFrame({"source": SHOP.id, "target": SUPPLIER.id})
    assert model.match(pairs=far[:3]).equals(model.match(pairs=far)[:3])
    row = found.iloc[5]
    assert model.explain(row.source, row.target).confidence == row.confidence


def test_ids_and_row_order_change_no_match(model):
    shop = SHOP[::-1].assign(id=SUPPLIER.id[::-1].to_numpy())  # Now both tables have the same ids.
    found = model.match(shop, SUPPLIER.sample(frac=1, random_state=0)[::-1])
    assert pairs_of(found.assign(source=found.source.str.replace("p", "s"))) == pairs_of(
        model.match()
    )


def test_no_head_has_seen_the_matches_that_it_scores():
    data = matching.read_tables([SHOP, SUPPLIER], TRUTH[::2], "name=title")
    settings, extras = matching_settings(0, 10, None, "cpu"), matching.Extras(True, True, True)
    matcher = matching.fit(data.encoded(HashingEncoder()), settings, extras=extras, rounds=2)
    candidates = matcher.own_candidates
    unlisted = [[int(a[1:]), int(b[1:])] for a, b in TRUTH[1::2].to_numpy()]
    at = candidates.signals.index(HEAD)
    known, new = (
        candidates.evidence(np.array(p))[at] for p in (matcher.data.known.pairs, unlisted)
    )
    assert abs(known.mean() - new.mean()) < 3 * new.std() / np.sqrt(len(new) / 2)
    for fold, head in enumerate(matcher.heads):  # Its scaler's mean tells which sources it saw.
        sources, mean = matcher.data.known.pairs[:, 0], head.scorer.source.scaler.mean.numpy()
        weights = np.linalg.lstsq(matcher.data.x[sources].T, mean, rcond=None)[0]
        assert np.abs(weights[candidates.folds[sources] == fold]).max() < 1e-4 < weights.max()


def test_new_tables(model):
    shop, supplier, truth = mock_shops.generate(200, seed=1)
    assert f1(model.match(shop, supplier), truth) > 0.9
    few = model.match(shop[:15], supplier)
    assert f1(few, truth[truth.source.isin(shop.id[:15])]) > 0.85
    assert model.match(shop[:1], SUPPLIER[:1]).accepted.tolist() == [0]
    with pytest.raises(PairlabError, match="both tables"):
        model.match(shop)


def test_several_matches_unless_one_to_one(model):
    best = model.match().sort_values("confidence").iloc[-1]
    twin = SUPPLIER[SUPPLIER.id == best.target].assign(id="twin")
    supplier, pairs = (
        pd.concat([SUPPLIER, twin]),
        [(best.source, best.target), (best.source, "twin")],
    )
    assert model.match(SHOP, supplier, pairs=pairs, precision=0.6).accepted.tolist() == [1, 1]
    assert (
        model.match(SHOP, supplier, pairs=pairs, precision=0.6, one_to_one=True).accepted.sum() == 1
    )


def test_an_unsupported_precision_accepts_nothing(model, caplog):
    assert not model.match(precision=0.9999).accepted.any() and "only one of 0.9" in caplog.text
    with pytest.raises(PairlabError, match=r"precision.* is 95"):
        model.match(precision=95)


def test_evaluate(model):
    wrong = pd.DataFrame({"source": SHOP.id, "target": SUPPLIER.id.to_numpy(), "label": 0})
    wrong = wrong[[pair not in pairs_of(TRUTH) for pair in zip(SHOP.id, SUPPLIER.id, strict=True)]]
    test = pd.concat([TRUTH[1::2].assign(label=1), wrong])
    quality = model.evaluate(test)
    found = quality.table.set_index(["pairs", "method"]).f1["as labelled", "judge (`match`)"]
    assert found == pytest.approx(f1(model.match(pairs=test), TRUTH[1::2]))
    assert "too good" not in str(quality) and "too good" in str(model.evaluate(TRUTH))


def test_explain_score_and_rank_take_ids(model, folder, capsys):
    source, target = TRUTH.iloc[1]
    main(["explain", str(folder / "model"), source, target, "--json"])
    found = json.loads(capsys.readouterr().out)
    assert found["fields"][0]["field"] == "name=title" and found["shared_words"]
    assert target in model.rank(source, top=10).target.tolist()
    assert model.score([(source, target)]).probability[0] > 0.5
    for use in (model.score, model.explain):
        with pytest.raises(PairlabError, match="'nowhere'"):
            use("nowhere", target)


def test_fields_are_ready_to_join(model):
    found = model.match(fields=True)
    assert found.source_name.tolist() == SHOP.set_index("id").name[found.source].tolist()
    assert found.target_title.tolist() == SUPPLIER.set_index("id").title[found.target].tolist()
    assert found.iloc[:, :4].equals(model.match())


def test_a_model_holds_no_record_and_finds_its_tables(model, folder, tmp_path):
    saved = b"".join(file.read_bytes() for file in (folder / "model").iterdir()).lower()
    words = {word.lower() for name in SHOP.name for word in name.split()[:2]}
    assert not [word for word in words | {'"s17"'} if word.encode() in saved]

    moved = mock_shops.write(tmp_path / "old")
    tables = moved / "shop.csv", moved / "supplier.csv"
    pairlab.fit(*tables, columns="name=title").save(tmp_path / "model")
    before, moved = pairlab.load(tmp_path / "model").match(), moved.rename(tmp_path / "new")
    with pytest.raises(PairlabError, match=r"shop\.csv is no longer there"):
        pairlab.load(tmp_path / "model").match()
    tables = [str(moved / "shop.csv"), str(moved / "supplier.csv")]
    main(["match", str(tmp_path / "model"), "--tables", *tables, "--out", str(moved / "found.csv")])
    assert pairs_of(pd.read_csv(moved / "found.csv")) == pairs_of(before)


def test_an_emptied_field_is_refused_and_one_empty_cell_is_doubted(model):
    with pytest.raises(PairlabError, match="the column 'title' is empty"):
        model.match(SHOP, SUPPLIER.assign(title=""))
    emptied = SUPPLIER.assign(title=SUPPLIER.title.mask(SUPPLIER.index < 30, ""))
    found = model.match(SHOP, emptied, pairs=TRUTH[TRUTH.target.isin(SUPPLIER.id[:30])])
    assert found.confidence.max() < 0.2


def test_prices_count_by_their_value(model):
    prices = pd.to_numeric(SUPPLIER.price).map("{:.2f} €".format, na_action="ignore")
    found = model.match(SHOP, SUPPLIER.assign(price=prices.str.replace(".", ",")))
    pd.testing.assert_frame_equal(found, model.match())


def test_validation_chooses_the_image_encoder(tmp_path, monkeypatch):
    monkeypatch.setattr(matching.encoding, "IMAGE_ENCODERS", ("pixels", "hog"))
    shapes = np.random.default_rng(0).integers(2, size=(30, 8, 8)).repeat(8, 1).repeat(8, 2)
    for name, images in (("photos", 255 * shapes), ("negatives", 255 - 255 * shapes)):
        (tmp_path / name).mkdir()
        for number, image in enumerate(images):
            Image.fromarray(np.uint8(image)).save(tmp_path / name / f"{number}.png")
    model = pairlab.fit(tmp_path / "photos", tmp_path / "negatives")
    model.save(tmp_path / "model")
    found = pairlab.load(tmp_path / "model").match()
    assert (found.source == found.target).all() and found.accepted.mean() > 0.9


def test_images_against_numbers_leave_it_to_the_head(tmp_path):
    colours = np.random.default_rng(0).integers(256, size=(90, 6))
    (photos := tmp_path / "photos").mkdir()
    for number, colour in enumerate(colours):
        Image.fromarray(np.uint8(colour.reshape(1, 2, 3))).save(photos / f"{number}.png")
    table = pd.DataFrame(colours * [1, -1, 100, 1, 0.01, 1], columns=list("abcdef")).assign(
        id=range(90)
    )
    truth = pd.DataFrame({"source": table.id.astype(str), "target": [f"{i}.png" for i in table.id]})
    fitted = pairlab.fit(table, photos, matches=truth[:70], encoder="pixels", steps=50)
    fitted.save(tmp_path / "model")
    with pytest.raises(PairlabError, match=r"holds no records.*Name both tables"):
        pairlab.load(tmp_path / "model").match()
    found = pairlab.load(tmp_path / "model").match(table, photos)
    pd.testing.assert_frame_equal(found, fitted.match())
    assert f1(found[found.source.astype(int) >= 70], truth[70:]) > 0.7
    (photos / "3.png").write_text("not an image")
    with pytest.raises(PairlabError, match=r"3\.png"):
        fitted.match(table, photos)


@pytest.mark.parametrize(
    "change, message",
    [
        ({"matches": TRUTH[:4]}, "too few matches: 4 matches"),
        ({"matches": TRUTH.assign(split="test")}, "too few matches in its training part"),
        ({"columns": "name=titel"}, "no field 'titel'.*Did you mean 'title'"),
        ({"columns": "name"}, "as in name=title"),
        ({"encoder": "hog"}, "reads images"),
        ({"head": "cca"}, "Leave out .*head"),
        ({"matches": None, "tables": [SHOP[["id", "name"]], SUPPLIER]}, "share no field"),
        ({"matches": None, "tables": [SHOP[:0], SUPPLIER]}, "no rows|empty|no record"),
        ({"tables": [SHOP]}, "takes two tables"),
        ({"tables": [SHOP[["id"]].assign(name="x"), SUPPLIER]}, "nothing to compare"),
    ],
)
def test_bad_input(change, message):
    options = {"matches": TRUTH, "encoder": "hashing"} | change
    with pytest.raises(PairlabError, match=message):
        pairlab.fit(*options.pop("tables", [SHOP, SUPPLIER]), **options)
