"""Download one file, verify it, and unpack it safely."""

import http.client
import shutil
import tarfile
import urllib.parse
import urllib.request
import zipfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from pairlab.common.errors import PairlabError
from pairlab.common.files import sha256
from pairlab.common.progress import progress


@dataclass(frozen=True)
class Download:
    """A file to fetch into the subfolder ``into``. Archives are unpacked, unless ``keep``."""

    url: str
    sha256: str | None = None
    into: str = ""
    keep: bool = False

    def fetch(self, folder: Path) -> None:
        """Put the file, or its members, under ``folder``."""
        path = folder / self.into / PurePosixPath(urllib.parse.urlparse(self.url).path).name
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            _stream(self.url, path)
        except (OSError, http.client.HTTPException) as error:
            raise PairlabError(f"the download failed ({error})") from error
        if self.sha256 and (found := sha256(path)) != self.sha256:
            raise PairlabError(f"{path.name} has the checksum {found}, not {self.sha256}")
        if not self.keep and path.name.endswith((".zip", ".tgz", ".tar.gz")):
            _unpack(path)
            path.unlink()


def _stream(url: str, path: Path) -> None:
    with urllib.request.urlopen(url, timeout=60) as response, path.open("wb") as file:
        size = int(response.headers.get("Content-Length", 0))
        with progress(path.name, size or None, unit="B", unit_scale=True) as bar:
            while block := response.read(1 << 16):
                bar.update(file.write(block))
        if file.tell() < size:
            raise ConnectionError(f"the connection was cut at {file.tell()} of {size} bytes")


def _unpack(path: Path) -> None:
    """Write regular files only, and only below the archive's own folder."""

    def destination(name: str) -> Path:
        target = (path.parent / name).resolve()
        if not target.is_relative_to(path.parent.resolve()):
            raise PairlabError(f"{path.name} holds '{name}', which points outside its folder")
        target.parent.mkdir(parents=True, exist_ok=True)
        return target

    try:
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as zipped:
                for name in (n for n in zipped.namelist() if not n.endswith("/")):
                    with zipped.open(name) as source, destination(name).open("wb") as file:
                        shutil.copyfileobj(source, file)
        else:
            with tarfile.open(path) as tar:
                for member in (m for m in tar if m.isfile()):
                    with destination(member.name).open("wb") as file:
                        shutil.copyfileobj(tar.extractfile(member), file)  # type: ignore[arg-type, misc]
    except (zipfile.BadZipFile, tarfile.TarError, EOFError) as error:
        raise PairlabError(f"{path.name} is not a whole archive ({error})") from error
