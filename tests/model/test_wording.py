"""Advice is given in the words of the interface that was used."""

import pytest
from support import sweep

import pairlab
from pairlab.cli.main import main


def test_one_fault_is_worded_for_the_shell_for_python_and_for_an_experiment(tmp_path, capsys):
    (path := tmp_path / "--seed.csv").write_text("a,b\n")
    with pytest.raises(SystemExit, match="--max-fpr is 5"):
        main(["fit", str(path), "--out", str(tmp_path / "model"), "--max-fpr", "5"])
    with pytest.raises(pairlab.PairlabError, match="`max_fpr` is 5"):
        pairlab.fit(path, max_fpr=5)
    with pytest.raises(SystemExit, match=r"`data\.seed` is -1"):
        sweep(tmp_path, "data=file", f"data.path='{path}'", "data.seed=-1", "encoder=hashing")


def test_notes_are_reworded_and_users_text_is_not(id_model, caplog):
    with pytest.raises(pairlab.PairlabError, match=r"'x --force' has no vector.*`vectors`"):
        id_model.rank("x --force")
    with pytest.raises(pairlab.PairlabError):
        pairlab.fit([(1, 2), (2, 3), (3, 1), (4, 1)], encoder="no/such/folder/here")
    assert "pass hierarchy=False" in caplog.text
