"""Download one file, verify it, and unpack it safely."""

import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO
from urllib.parse import urlparse
from urllib.request import url2pathname

from pairlab.common.errors import PairlabError
from pairlab.common.files import sha256
from pairlab.common.progress import progress

RETRIES = 3
# Some servers refuse the libraries' own names. "identity" asks for the bytes as they are stored.
HEADERS = {"User-Agent": "pairlab (data set download)", "Accept-Encoding": "identity"}


@dataclass(frozen=True)
class Download:
    """A file to fetch into the subfolder ``into``. Archives are unpacked, unless ``keep``."""

    url: str
    sha256: str | None = None
    into: str = ""
    keep: bool = False

    @property
    def name(self) -> str:
        return PurePosixPath(urlparse(self.url).path).name

    @property
    def unpacks(self) -> bool:
        return not self.keep and self.name.endswith((".zip", ".tgz", ".tar.gz"))

    def fetch(self, folder: Path) -> None:
        """Put the file, or its members, under ``folder``."""
        import pooch

        files = pooch.Pooch(
            folder / self.into,
            base_url="",
            registry={self.name: self.sha256},
            urls={self.name: self.url},
            retry_if_failed=RETRIES,
        )
        try:
            path = Path(files.fetch(self.name, downloader=_get))
        except (OSError, ValueError) as error:
            raise PairlabError(f"the download failed ({error})") from error
        if self.unpacks:
            _unpack(path, path.parent)
            path.unlink()

    def adopt(self, copy: Path, folder: Path) -> None:
        """As :meth:`fetch`, from a ``copy`` that the user got by hand. That is left as it is."""
        (folder / self.into).mkdir(parents=True, exist_ok=True)
        if not self.unpacks:
            shutil.copyfile(copy, folder / self.into / copy.name)
        elif self.sha256 and (found := sha256(copy)) != self.sha256:
            raise PairlabError(
                f"{copy} has the checksum {found}, not {self.sha256}. Get it again or, to use it "
                "all the same, unpack it yourself"
            )
        else:
            _unpack(copy, folder / self.into)


def _get(url: str, target: str, _: object) -> None:
    """One try. pooch tries again after a ``ValueError``, as it does after a network error."""
    import pooch

    path = Path(target)
    path.unlink()  # pooch made it private, and a cache may be shared.
    if url.startswith("file:"):
        shutil.copyfile(url2pathname(urlparse(url).path), path)
    else:
        with progress("Downloading", 1, unit="B", unit_scale=True) as bar:
            pooch.HTTPDownloader(bar, 1 << 16, headers=HEADERS, timeout=60)(url, target, None)
    with path.open("rb") as file:
        start = file.read(1000).strip().lower()
    if not start:
        raise ValueError("the server's reply was empty")
    if start.startswith((b"<!doctype html", b"<html")):
        raise ValueError("the server sent a web page in place of the file")


def _unpack(archive: Path, folder: Path) -> None:
    """Write regular files only, and only below ``folder``."""
    try:
        for name, member in _members(archive):
            target = (folder / name).resolve()
            if not target.is_relative_to(folder.resolve()):
                raise PairlabError(
                    f"{archive.name} holds {name!r}, which points outside its folder"
                )
            # macOS leaves these in archives, and Windows cannot store the name "Icon\r".
            if name.startswith("__MACOSX/") or target.name.startswith("._") or "\r" in name:
                continue
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("wb") as file:
                shutil.copyfileobj(member, file)
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError) as error:
        raise PairlabError(f"{archive.name} is not a whole archive ({error})") from error


def _members(archive: Path) -> Iterator[tuple[str, IO[bytes]]]:
    if archive.suffix == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            for entry in zipped.infolist():
                if not entry.is_dir():
                    with zipped.open(entry) as file:
                        yield entry.filename, file
    else:
        with tarfile.open(archive) as tar:
            for member in tar:
                if member.isfile() and (content := tar.extractfile(member)):
                    yield member.name, content
