"""The page's Python runs. The licensed face sets are stood in for by their file names alone."""

import re
from pathlib import Path

import numpy as np
import pytest
from support import ROOT

from pairlab.data.readers import faces
from pairlab.metrics import auc

PAGE = (ROOT / "docs" / "papers" / "crossmodal.md").read_text(encoding="utf-8")
LOOP, CUFSF, CASIA = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


@pytest.fixture
def manifest_of(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(faces, "image_vectors", lambda paths, _: np.zeros((len(paths), 2)))

    def run(script):
        exec(script, {})
        return faces.read("faces.csv")

    return run


def test_the_training_loop_learns():
    exec(LOOP, names := {})
    scores, same = names["scores"], names["same"]
    assert auc(scores[same], scores[~same]) > 0.95


def test_the_cufsf_manifest(manifest_of):
    for kind, suffix in (("sketch", ""), ("photo", "fb010_930831")):
        Path(kind).mkdir()
        for person in range(710):
            Path(kind, f"{person:05}{suffix}.jpg").touch()
    data = manifest_of(CUFSF)
    assert len(data.folds) == 10 and np.bincount(data.split(4)[0]).tolist() == [560, 140, 10]


def test_the_casia_manifest(manifest_of):
    Path("protocols").mkdir()
    for fold in range(1, 11):
        people = np.roll(np.arange(15), fold)
        for name in ("nir_probe", "vis_gallery", "nir_train", "vis_train"):
            chosen = people[:10] if "train" in name else people[10:]
            lines = (f"s1\\{name[:3].upper()}\\{person:05}\\001.jpg\n" for person in chosen)
            Path(f"protocols/{name}_{fold}.txt").write_text("".join(lines))
    data = manifest_of(CASIA)
    assert len(data.folds) == 10 and np.bincount(data.split(4)[0]).tolist() == [8, 2, 5]
