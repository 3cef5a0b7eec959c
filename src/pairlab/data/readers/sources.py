"""Find a data set: in ``PAIRLAB_DATA``, then in the cache, then on the web."""

import os
import shutil
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pairlab.common.errors import DAMAGE, PairlabError
from pairlab.common.files import cache_dir, lock, read_text, write_text
from pairlab.data.readers.download import Download


@dataclass(frozen=True)
class Source:
    """Where a data set comes from.

    It is present in a folder that holds all of ``files``; ``"a|b"`` accepts either name.
    ``system`` lists the folders where a package manager may have put it. A set that no program
    can download has ``by_hand``, which says where a person gets it.
    """

    name: str
    terms: str
    files: tuple[str, ...]
    downloads: tuple[Download, ...]
    system: tuple[str, ...] = ()
    by_hand: str = ""

    def find(self) -> Path | None:
        """The first folder that holds the data set. Downloads nothing."""
        folders = [self._home(), self._cached(), *map(Path, self.system)]
        return next((folder for folder in folders if not self._missing(folder)), None)

    @contextmanager
    def open(self) -> Iterator[list[Path]]:
        """Yield the paths of ``files``, and turn a parser's error into advice."""
        folder = self.find() or self._download()
        try:
            yield [path for name in self.files if (path := _locate(folder, name))]
        except DAMAGE as error:
            raise self._advice(f"in {folder} cannot be read: {error}") from error

    def _home(self) -> Path:
        root = os.environ.get("PAIRLAB_DATA")
        return Path(root).expanduser() / self.name if root else self._cached()

    def _cached(self) -> Path:
        return cache_dir() / "data" / self.name

    def _missing(self, folder: Path) -> list[str]:
        return [name for name in self.files if not _locate(folder, name)]

    def _download(self) -> Path:
        """Fill the cache, from the files placed by hand and from the web."""
        folder = self._cached()
        lacks = f"is missing (no {self._missing(self._home())[0].replace('|', ' or ')})"
        if self.by_hand:
            raise self._advice(f"{lacks}, and must be downloaded by hand")
        copies = {download: self._placed(download) for download in self.downloads}
        if os.environ.get("PAIRLAB_OFFLINE", "0") not in ("", "0") and not all(copies.values()):
            raise self._advice(f"{lacks}, and PAIRLAB_OFFLINE forbids a download")
        with lock(folder):
            if self._missing(folder):  # Or else another process got it while this one waited.
                try:
                    with _once_a_sweep(folder):
                        self._gather(copies, folder)
                except PairlabError as error:
                    raise self._advice(f"{lacks}, and {error}") from error
        return folder

    def _placed(self, download: Download) -> Path | None:
        """The user's own copy of a download."""
        names = [download.name] if download.unpacks else [download.name, f"{download.name}.gz"]
        paths = (
            folder / into / name
            for folder in (self._home(), self._cached())
            for into in ((download.into, "") if download.unpacks else (download.into,))
            for name in names
        )
        return next((path for path in paths if path.is_file() and path.stat().st_size), None)

    def _gather(self, copies: dict[Download, Path | None], folder: Path) -> None:
        """Nothing enters ``folder`` until every file is whole. The caller holds its lock."""
        scratch = folder.with_name(f".{folder.name}.part")
        shutil.rmtree(scratch, ignore_errors=True)  # What a killed process left.
        try:
            for download, copy in copies.items():
                if copy:
                    download.adopt(copy, scratch)
                else:
                    download.fetch(scratch)
            if missing := self._missing(scratch):
                raise PairlabError(f"the download holds no {missing[0]}")
            _merge(scratch, folder)
        except OSError as error:
            raise PairlabError(f"{folder} cannot be filled ({error})") from error
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def _advice(self, problem: str) -> PairlabError:
        places = [self.by_hand] if self.by_hand else [download.url for download in self.downloads]
        urls = "".join(f"\n  {place}" for place in places)
        return PairlabError(
            f"The data set '{self.name}' {problem}.\nGet it from{urls}\n"
            f"and put its files in {self._home()}"
        )


def _locate(folder: Path, names: str) -> Path | None:
    """A file or its gzipped form, in ``folder`` or in the one folder that an archive made there."""
    for name in names.split("|"):
        for pattern in (name, f"{name}.gz", f"*/{name}", f"*/{name}.gz"):
            if found := sorted(folder.glob(pattern)):
                return found[0]
    return None


def _merge(new: Path, old: Path) -> None:
    """Move a file or a folder into place, beside whatever the user has put there."""
    if new.is_dir() and old.is_dir():
        for entry in sorted(new.iterdir()):
            _merge(entry, old / entry.name)
    else:
        new.replace(old)


@contextmanager
def _once_a_sweep(folder: Path) -> Iterator[None]:
    """After one job has failed to fill ``folder``, its sweep's other jobs fail at once, alike."""
    sweep = os.environ.get("PAIRLAB_SWEEP")
    record = folder.with_name(f".{folder.name}.{sweep}.failed")
    if sweep and record.exists():
        raise PairlabError(read_text(record))
    try:
        yield
    except PairlabError as error:
        if sweep:
            write_text(record, str(error))
        raise
    for stale in folder.parent.glob(f".{folder.name}.*.failed"):
        stale.unlink(missing_ok=True)


def _listed() -> Iterator[Source]:
    for name, entry in tomllib.loads(read_text(Path(__file__).with_suffix(".toml"))).items():
        downloads = tuple(Download(**download) for download in entry.pop("downloads", ()))
        files = entry.pop("files", [Path(d.into, d.name).as_posix() for d in downloads])
        system = tuple(entry.pop("system", ()))
        yield Source(name, files=tuple(files), downloads=downloads, system=system, **entry)


SOURCES = {source.name: source for source in _listed()}
"""The public data sets, by the names of their folders."""
