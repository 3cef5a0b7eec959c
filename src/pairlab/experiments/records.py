"""Finished work on disk, named by everything that decides its numbers."""

import json
import subprocess
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pairlab.common.files import digest, sha256, write_text
from pairlab.tasks.build import Settings
from pairlab.tasks.outside import outside_source

FORMAT = 1
PACKAGE = Path(__file__).resolve().parents[1]
# These say where and how a run is kept or shown, and change no number.
BOOKKEEPING = {
    "name",
    "out_dir",
    "dry_run",
    "beside",
    "logger",
    "checkpoint_seconds",
    "exclude",
    "variants",
    "report",
    "smoke",
    "save_models",
}

Record = dict[str, Any]


class Pending(Exception):
    """A dry run has met work that has no record yet."""


def key(settings: Settings, fingerprint: str) -> str:
    """The name of a run: its settings, its data and features, and all the code that it runs."""
    deciding = {k: v for k, v in settings.items() if k not in BOOKKEEPING | {"tune", "tuning"}}
    deciding["perfect"] = settings["tuning"]["perfect"]  # It also ends a run.
    return digest([FORMAT, deciding, fingerprint, code_hash(), outside_source(deciding)])


def write(path: Path, fields: Record) -> Record:
    """Keep ``fields`` as a record, and return that."""
    record = {"format": FORMAT, **fields}
    write_text(path, json.dumps(record))
    return record


def load(path: Path) -> Record | None:
    """A whole record, or ``None``."""
    try:
        record = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
    return record if isinstance(record, dict) and record.get("format") == FORMAT else None


@cache
def code_hash() -> str:
    """A hash of the source that trains and scores, and of torch's version."""
    files = [path for path in sorted(PACKAGE.rglob("*.py")) if not _only_shows(path)]
    return digest([version("torch"), *map(sha256, files)])


def _only_shows(source: Path) -> bool:
    package = source.relative_to(PACKAGE).parts[0]
    return package in ("report", "cli") or (package == "papers" and source.name != "checks.py")


@cache
def commit() -> str:
    """The checkout's commit, marked if ``src`` or ``conf`` has changes; or the release."""
    root = PACKAGE.parents[1]

    def git(*arguments: str) -> str:
        command = ["git", "-C", str(root), *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    try:
        if (root / ".git").exists():
            dirty = git("--no-optional-locks", "status", "--porcelain", "src", "conf")
            return git("rev-parse", "--short=10", "HEAD") + ("-dirty" if dirty else "")
    except (OSError, subprocess.CalledProcessError):
        pass
    return "v" + version("pairlab")
