import json
import os
import re
import shlex
import subprocess
import sys

import pandas as pd
import pytest
from support import ROOT, start

from pairlab.cli.main import main
from pairlab.encoders import HashingEncoder

MODEL = ROOT / "tests" / "model" / "format_1" / "directed"
NUMBER = re.compile(r"[-+]?\d+\.?\d*(?:e-?\d+)?")


def imported_by(*arguments, stdin=""):
    """The modules that a command imports, and what it prints, in an ASCII locale."""
    env = os.environ | {"PYTHONPATH": str(ROOT / "src"), "PYTHONIOENCODING": "ascii"}
    command = [sys.executable, "-X", "importtime", "-m", "pairlab", *map(str, arguments)]
    done = subprocess.run(command, input=stdin, env=env, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr[-2000:]
    return set(re.findall(r"\| +(\w+)", done.stderr)), done.stdout


def test_help_imports_nothing_heavy():
    modules, text = imported_by("--help")
    assert "explain" in text
    assert not modules & {"torch", "numpy", "pandas", "hydra"}


def test_scoring_never_imports_lightning():
    modules, text = imported_by("score", MODEL, "-", stdin="source,target\ncafé,dog\n")
    assert text.startswith("source,target,score,reverse_score,probability\ncafé,dog,")
    assert "torch" in modules
    assert not modules & {"pytorch_lightning", "lightning_fabric", "lightning", "hydra"}


def test_only_the_result_reaches_stdout(tmp_path, capfd, monkeypatch):
    encode = HashingEncoder.__call__

    def chatty(encoder, texts):
        print("[INFO] from Python")
        os.write(1, b"[INFO] from compiled code\n")
        return encode(encoder, texts)

    monkeypatch.setattr(HashingEncoder, "__call__", chatty)
    (pairs := tmp_path / "pairs.csv").write_text("source,target\nnew,dog\n")
    main(["score", str(MODEL), str(pairs)])
    printed = capfd.readouterr()
    assert [line.partition(",")[0] for line in printed.out.splitlines()] == ["source", "new"]
    assert "from Python" in printed.err and "from compiled code" in printed.err


def test_the_library_comes_with_the_package_when_asked_for():
    code = "import sys, pairlab; assert 'torch' not in sys.modules; print(pairlab.rates.__name__)"
    env = os.environ | {"PYTHONPATH": str(ROOT / "src")}
    assert subprocess.check_output([sys.executable, "-c", code], env=env) == b"pairlab.rates\n"


def test_a_closed_pipe_is_no_error():
    process = start("data")
    process.stdout.close()
    assert process.stderr.read() == ""
    assert process.wait() == 141


def test_results_go_to_stdout_or_to_a_file(tmp_path, capsys):
    (queries := tmp_path / "q.txt").write_text("=1+1\nbeagle\n")
    main(["rank", str(MODEL), str(queries), "--top", "2"])
    lines = capsys.readouterr().out.splitlines()
    assert lines[0] == "source,rank,target,score"
    main(["rank", str(MODEL), str(queries), "--top", "2", "--out", str(tmp_path / "r.xlsx")])
    assert capsys.readouterr().out == ""
    assert pd.read_excel(tmp_path / "r.xlsx").source.tolist() == ["=1+1"] * 2 + ["beagle"] * 2
    main(["explain", str(MODEL), "beagle", "dog", "--json"])
    assert set(json.loads(capsys.readouterr().out)["nearest"][0]) == {
        "source",
        "target",
        "similarity",
    }


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fit nothing.csv --out new", "error: Cannot read nothing.csv"),
        ("fit bad.csv --out MODEL", "error: There is a model in .* --force"),
        ("fit bad.csv --out . --force", "error: . holds other files"),
        ("fit bad.csv --out new", "error: bad.csv, line 2: 'target' is empty"),
        ("compare bad.csv --out bad.csv/x", "error: Cannot write to bad.csv/x"),
        ("score MODEL .", "error: Cannot read .: Is a directory"),
        ("score . bad.csv", "error: . is not a model"),
        ("rank MODEL bad.csv --out r.doc", "error: --out is r.doc"),
    ],
)
def test_errors_are_messages_and_leave_nothing(tmp_path, monkeypatch, command, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bad.csv").write_text("source,target\na,\n")
    with pytest.raises(SystemExit, match=message):
        main([str(MODEL) if word == "MODEL" else word for word in command.split()])
    assert [path.name for path in tmp_path.iterdir()] == ["bad.csv"]


def assert_as_shown(printed, shown):
    """Every word must be as shown, but for `...`. Numbers differ a little between machines."""
    words = NUMBER.split(" ".join(shown.split()))
    pattern = f"({NUMBER.pattern})".join(map(re.escape, words)).replace(r"\.\.\.", ".*?")
    found = re.fullmatch(pattern, " ".join(printed.split()))
    assert found, printed
    expected = pytest.approx(list(map(float, NUMBER.findall(shown))), rel=0.05, abs=0.04)
    assert list(map(float, found.groups())) == expected


def test_the_tutorial_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    names, checked = {}, 0
    for kind, block in re.findall(r"```(python|console)\n(.*?)```", page, re.DOTALL):
        if kind == "python":
            exec(block, names)
            continue
        for command, shown in re.findall(r"^\$ pairlab (.*)\n((?:(?!\$).*\n)*)", block, re.M):
            capsys.readouterr()
            main(shlex.split(command))
            printed = capsys.readouterr().out
            assert_as_shown(printed, shown)
            checked += 1
    assert checked == page.count("$ pairlab") > 5
    assert names["found"] == names["model"].rank("sea eagle", top=3).target.tolist()
