import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from pairlab.common.errors import PairlabError
from pairlab.encoders import HashingEncoder, ImageEncoder, NameAndText
from pairlab.encoders.spec import describe, encode, make_encoder, moved, restore

MINILM = {"kind": "sentence", "model": "sentence-transformers/all-MiniLM-L6-v2", "prompt": None}


def test_names(tmp_path, monkeypatch):
    (tmp_path / "mine").mkdir()
    monkeypatch.chdir(tmp_path)
    assert describe(make_encoder()) == describe(make_encoder("MiniLM")) == MINILM
    assert describe(restore(MINILM["model"])) == MINILM
    assert describe(restore("hashing")) == describe(make_encoder("Hashing"))
    assert describe(make_encoder("mine"))["model"] == str(tmp_path / "mine")
    assert describe(make_encoder("one/e5", "query: "))["prompt"] == "query: "
    images = [make_encoder("hog"), make_encoder("timm/vit"), make_encoder("vit", images=True)]
    assert {type(encoder) for encoder in images} == {ImageEncoder}


def test_an_e5_model_gets_its_prompt_unless_it_was_fitted_without():
    e5 = "intfloat/e5-small-v2"
    assert restore(describe(make_encoder(e5))).prompt == "query: "
    assert make_encoder(e5, "").prompt == ""
    for old in (e5, MINILM | {"model": e5}):
        assert restore(old).prompt == restore(moved(old, e5)).prompt == ""


def test_naming_an_encoder_imports_nothing_slow():
    code = "import sys, pairlab.encoders.spec as s; s.make_encoder(); s.make_encoder('timm/vit'); "
    code += "assert not {'torch', 'sentence_transformers', 'timm'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_model_object_takes_a_prompt_and_is_followed_as_it_changes(text_models):
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(str(text_models[0]))
    encoder, revisions = make_encoder(model, "query: "), set()
    for _ in range(2):
        np.testing.assert_allclose(encoder(["dog"]), model.encode(["query: dog"]), atol=1e-6)
        revisions.add(encoder.revision)
        torch.nn.init.normal_(next(model.parameters()))
    assert len(revisions) == 2


def test_a_subclass_is_not_saved_as_its_parent():
    class Mine(HashingEncoder):
        pass

    assert describe(make_encoder(Mine())) == {"kind": "outside", "class": "Mine"}
    assert describe(NameAndText(Mine(), "hashing"))["names"]["kind"] == "outside"


def test_a_name_may_hold_a_colon():
    part, text = HashingEncoder(32), ["Alien: Covenant: a film"]
    both = NameAndText(part, part)
    assert (encode(both, text, ["Alien: Covenant"])[:, :32] == part(["Alien: Covenant"])).all()
    assert (encode(both, text) == np.c_[part(["Alien"]), part(text)]).all()
    assert (encode(part, text, ["Alien: Covenant"]) == part(text)).all()


@pytest.mark.parametrize(
    ("value", "prompt", "message"),
    [
        ("hashing", "query: ", "takes no prompt"),
        ("pixels", "query: ", "takes no prompt"),
        (len, "query: ", "takes no prompt"),
        (3, None, "is not an encoder"),
        (HashingEncoder, None, "Give an object"),
        (lambda items: [1.0, 2.0], None, r"shape \(2,\) for 2 items"),
        (lambda items: [[1.0], [1.0, 2.0]], None, "all of one length"),
        (lambda items: torch.tensor([[1.0], [torch.nan]]), None, "NaN or infinity for 'dog'"),
    ],
)
def test_a_bad_encoder_is_explained(value, prompt, message):
    with pytest.raises(PairlabError, match=message):
        make_encoder(value, prompt)(["cat", "dog"])


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ({"kind": "os.system", "_target_": "os.system"}, "not one that this version"),
        ({"kind": "hashing", "dim": "many"}, "not one that this version"),
        (MINILM | {"commit": "../.."}, "is no hash"),
        ("/gone/model", "--encoder"),
        (MINILM | {"model": "/gone/model"}, "--encoder"),
    ],
)
def test_a_bad_description_is_explained(saved, message):
    with pytest.raises(PairlabError, match=message):
        restore(saved)


def test_the_examples_in_the_docs_run():
    page, scope = (Path(__file__).parents[2] / "docs/encoders.md").read_text(), {}
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, scope)
    assert scope["vectors"].shape == (1, 320) and scope["encoder"].prompt == "query: "
