import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pairlab
from pairlab import PairlabError
from pairlab.model import folder as model_folder

FORMAT_1 = Path(__file__).parent / "format_1"


@pytest.fixture
def saved(tmp_path, id_model):
    id_model.save(tmp_path / "model")
    return tmp_path / "model"


def test_a_moved_model_gives_the_same_answers(tmp_path, text_model):
    text_model.save(tmp_path / "here")
    moved = pairlab.load(shutil.move(tmp_path / "here", tmp_path / "there"))
    pairs = [("beagle", "dog"), ("unseen", "dog")]
    pd.testing.assert_frame_equal(moved.score(pairs), text_model.score(pairs), check_exact=True)
    assert moved.explain(*pairs[1]) == text_model.explain(*pairs[1])
    assert str(moved.quality) == str(text_model.quality)
    files = list((tmp_path / "there").iterdir())
    assert sorted(file.suffix for file in files) == [".json", ".json", ".safetensors"]
    assert len({file.stat().st_mode for file in files}) == 1


def test_only_force_replaces_and_only_a_model(saved, text_model):
    with pytest.raises(PairlabError, match="force=True"):
        text_model.save(saved)
    (saved / "notes.txt").write_text("mine")
    for _ in range(2):
        text_model.save(saved, force=True)
    assert pairlab.load(saved).items == text_model.items
    assert len(list(saved.iterdir())) == 4
    with pytest.raises(PairlabError, match="other files than a model"):
        text_model.save(saved.parent, force=True)
    with pytest.raises(PairlabError, match="is not a folder"):
        text_model.save(saved / "notes.txt", force=True)


def test_the_old_model_opens_at_every_moment_of_a_save(saved, text_model, id_model, monkeypatch):
    """So it survives a kill, which no `finally` would see."""
    sizes = []

    def watched(step):
        def call(*arguments, **options):
            sizes.append(len(pairlab.load(saved).items))
            return step(*arguments, **options)

        return call

    for name in ("replace", "rename", "unlink"):
        monkeypatch.setattr(Path, name, watched(getattr(Path, name)))
    text_model.save(saved, force=True)
    assert set(sizes) == {len(id_model.items), len(text_model.items)}


def test_a_full_disk_leaves_everything_as_it_was(saved, text_model, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    before = sorted(saved.parent.rglob("*"))
    monkeypatch.setattr(model_folder, "save_file", full)
    for folder in (saved, saved.with_name("new")):
        with pytest.raises(PairlabError, match="No space left"):
            text_model.save(folder, force=True)
    assert sorted(saved.parent.rglob("*")) == before


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 99}, "has format 99.*Upgrade"),
        ({"head": {"_target_": "builtins.print"}}, "not one of pairlab's heads"),
        ({"head": {"_target_": "pairlab.heads.base.as_source"}}, "not one of pairlab's heads"),
        ({"head": {"_target_": "pairlab.heads.MLP", "dim": 8}}, "is damaged"),
        ({"files": {"items": "../items.json"}}, "is missing"),
        ({"calibration": None}, "is damaged"),
    ],
)
def test_an_edited_model_is_refused(saved, change, message):
    manifest = saved / "model.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(PairlabError, match=message):
        pairlab.load(saved)


def test_a_damaged_or_missing_model_is_refused(saved):
    (tensors,) = saved.glob("*.safetensors")
    tensors.write_bytes(tensors.read_bytes()[:-4] + b"oops")
    with pytest.raises(PairlabError, match="cut short or changed"):
        pairlab.load(saved)
    with pytest.raises(PairlabError, match="no such folder"):
        pairlab.load(saved / "nothing")


def test_another_encoder_is_noticed(monkeypatch):
    with pytest.raises(PairlabError, match="Say where it is now with `encoder`"):
        pairlab.load(FORMAT_1 / "directed", encoder=FORMAT_1.resolve() / "gone").rank("new")
    monkeypatch.setattr("pairlab.encoders.HashingEncoder.__call__", lambda *_: np.ones((3, 384)))
    with pytest.raises(PairlabError, match="gives other vectors"):
        pairlab.load(FORMAT_1 / "directed").rank("new")


def test_saves_take_turns_and_loads_never_see_half(saved, text_model, id_model):
    again, sizes = pairlab.load(saved), set()
    with ThreadPoolExecutor() as pool:
        for _ in range(15):
            saves = [pool.submit(model.save, saved, force=True) for model in (again, text_model)]
            while not all(save.done() for save in saves):
                sizes.add(len(pairlab.load(saved).items))
            assert [save.exception() for save in saves] == [None, None]
            assert len(list(saved.iterdir())) == 3
    assert sizes == {len(id_model.items), len(text_model.items)}


def test_a_load_starts_again_if_the_model_is_replaced(saved, text_model, monkeypatch):
    def replace_first(*arguments):
        monkeypatch.undo()
        text_model.save(saved, force=True)
        return model_folder.part(*arguments)

    monkeypatch.setattr(model_folder, "part", replace_first)
    assert pairlab.load(saved).items == text_model.items


def test_what_killed_saves_left_is_cleared(saved, id_model):
    before = sorted(saved.iterdir())
    for scratch in (".saving.part", "../.new.0123abcd.part"):
        (saved / scratch).mkdir()
        (saved / scratch / "items.json").touch()
    for name in (".lock", ".model.json.0123abcd.part", "tensors-0123456789ab.safetensors"):
        (saved / name).touch()
    id_model.save(saved, force=True)
    id_model.save(saved.with_name("new"))
    assert sorted(saved.iterdir()) == before
    assert sorted(path.name for path in saved.parent.iterdir()) == ["model", "new"]
