"""Download one file, verify it, and unpack it safely."""

import re
import shutil
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import urlparse

from pairlab.common.errors import PairlabError
from pairlab.common.files import sha256
from pairlab.common.progress import progress

RETRIES = 3
# Some servers refuse the libraries' own names. "identity" asks for the bytes as they are stored.
HEADERS = {"User-Agent": "pairlab (data set download)", "Accept-Encoding": "identity"}
OUTSIDE = re.compile(r"^/|(^|/)\.\./")
# macOS leaves these in archives, and Windows cannot store the name "Icon\r".
LITTER = re.compile(r"^__MACOSX/|(^|/)\._|\r")


@dataclass(frozen=True)
class Download:
    """A file to fetch into the subfolder ``into``. A zip file is unpacked, unless ``keep``.

    ``checksum`` is a SHA-256, or another hash in pooch's notation, such as ``md5:…``.
    """

    url: str
    checksum: str | None = None
    into: str = ""
    keep: bool = False

    @property
    def name(self) -> str:
        return PurePosixPath(urlparse(self.url).path).name

    @property
    def unpacks(self) -> bool:
        return not self.keep and self.name.endswith(".zip")

    def fetch(self, folder: Path) -> None:
        """Put the file, or its members, under ``folder``."""
        import pooch

        files = pooch.Pooch(
            folder / self.into,
            base_url="",
            registry={self.name: self.checksum},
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
        """As :meth:`fetch`, from a ``copy`` that the user got by hand. That is left as it is.

        Only an archive is held to the checksum: the same file is often gzipped to other bytes.
        """
        (folder / self.into).mkdir(parents=True, exist_ok=True)
        if not self.unpacks:
            shutil.copyfile(copy, folder / self.into / copy.name)
        elif self.checksum and (found := sha256(copy)) != self.checksum:
            raise PairlabError(
                f"{copy} has the checksum {found}, not {self.checksum}. Get it again or, to use it "
                "all the same, unpack it yourself"
            )
        else:
            _unpack(copy, folder / self.into)


def _get(url: str, target: str, _: object) -> None:
    """One try. pooch tries again after a ``ValueError``, as it does after a network error."""
    import pooch

    path = Path(target)
    path.unlink()  # pooch made it private, and a cache may be shared.
    with progress("Downloading", 1, unit="B", unit_scale=True) as bar:
        pooch.HTTPDownloader(bar, 1 << 16, headers=HEADERS, timeout=60)(url, target, None)
    with path.open("rb") as file:
        start = file.read(1000).strip().lower()
    if not start:
        raise ValueError("the server's reply was empty")
    if start.startswith((b"<!doctype html", b"<html")):
        raise ValueError("the server sent a web page in place of the file")


def _unpack(archive: Path, folder: Path) -> None:
    """zipfile writes no links, and nothing outside ``folder``."""
    try:
        with zipfile.ZipFile(archive) as zipped:
            names = zipped.namelist()
            if outside := [name for name in names if OUTSIDE.search(name)]:
                raise PairlabError(
                    f"{archive.name} holds {outside[0]!r}, which points outside its folder"
                )
            zipped.extractall(folder, [name for name in names if not LITTER.search(name)])
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise PairlabError(f"{archive.name} is not a whole archive ({error})") from error
