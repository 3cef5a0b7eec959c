"""Atomic writes, when a writer is killed or has company."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from pairlab.common.files import atomic, write_text

WRITER = """
import pathlib, sys
from pairlab.common.files import atomic
with atomic(pathlib.Path(sys.argv[1])) as scratch:
    scratch.mkdir() if sys.argv[2] == "folder" else scratch.write_text("slow")
    print(flush=True)
    input()
"""


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def halfway(path, kind="file"):
    """Another process, in the middle of writing ``path``."""
    command = [sys.executable, "-c", WRITER, str(path), kind]
    writer = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    writer.stdout.readline()
    return writer


@pytest.mark.parametrize(("name", "kind"), [("out.csv", "file"), ("model [1]", "folder")])
def test_the_next_write_clears_what_a_killed_one_left(tmp_path, name, kind):
    with halfway(tmp_path / name, kind) as writer:
        writer.kill()
    assert list(tmp_path.glob("*.part"))
    write_text(tmp_path / "out.csv", "whole")
    assert names(tmp_path) == ["out.csv"]


def test_a_live_writer_is_left_alone(tmp_path):
    path = tmp_path / "out.csv"
    with halfway(path) as writer, atomic(path) as own:
        own.write_text("ours")
        write_text(path, "quick")
        writer.communicate(b"\n")
        assert (writer.returncode, path.read_text()) == (0, "slow")
    assert names(tmp_path) == ["out.csv"] and path.read_text() == "ours"


def test_many_writers_share_a_folder(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: write_text(tmp_path / f"{n % 2}.txt", "whole"), range(100)))
    assert names(tmp_path) == ["0.txt", "1.txt"]


def test_another_programs_files_stay(tmp_path):
    theirs = [".film.mp4.0123abcd.part", ".out.csv.part", "out.csv.0123abcd.part"]
    for name in [*theirs, ".out.csv.0123abcd.part"]:
        (tmp_path / name).touch()
    write_text(tmp_path / "out.csv", "whole")
    assert names(tmp_path) == sorted([*theirs, "out.csv"])
