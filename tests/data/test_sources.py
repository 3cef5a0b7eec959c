import gzip
import hashlib
import io
import stat
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from pairlab.cli.main import main
from pairlab.common.errors import PairlabError
from pairlab.common.files import read_text
from pairlab.data.readers.download import RETRIES, Download
from pairlab.data.readers.sources import Source


def zipped(*names):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in names:
            archive.writestr(name, "from the web")
    return buffer.getvalue()


def zipped_link():
    link = zipfile.ZipInfo("pairs.txt")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    return zipped(link)


FILES = {
    "/good.zip": zipped("inner/pairs.txt"),
    "/cut.zip": zipped("pairs.txt"),
    "/escape.zip": zipped("../pairs.txt"),
    "/other.zip": zipped("other.txt"),
    "/link.zip": zipped_link(),
    "/garbage.zip": b"no archive",
    "/mac.zip": zipped("set/pairs.txt", "set/Icon\r", "__MACOSX/set/._pairs.txt"),
    "/empty/pairs.txt": b"",
    "/portal/pairs.txt": b"\n<!DOCTYPE html><p>Log in",
    "/pairs.txt": b"from the web",
}


class Handler(BaseHTTPRequestHandler):
    """Refuses the libraries' own User-Agents, and first plays out the server's ``faults``."""

    def do_GET(self):
        self.server.requests.append(self.path)
        fault = self.server.faults.pop(0) if self.server.faults else None
        if "python" in self.headers["User-Agent"].lower():
            return self.send_error(403)
        if fault == "busy" or self.path not in FILES:
            return self.send_error(503 if fault else 404)
        body = FILES[self.path]
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:5] if fault == "cut" or self.path == "/cut.zip" else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.faults = [], []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def source(server, tmp_path, monkeypatch):
    monkeypatch.setenv("PAIRLAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PAIRLAB_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("PAIRLAB_OFFLINE")
    monkeypatch.setattr("time.sleep", lambda seconds: None)  # The pause between two tries.
    base = f"http://127.0.0.1:{server.server_port}"
    return lambda name, sha=None: Source("toy", "", ("pairs.txt",), (Download(base + name, sha),))


def content(source):
    with source.open() as (path,):
        return read_text(path)


def test_looks_in_the_data_folder_then_the_cache_then_the_web(source, tmp_path):
    assert (
        content(source("/good.zip", hashlib.sha256(FILES["/good.zip"]).hexdigest()))
        == "from the web"
    )
    assert content(source("/gone.zip")) == "from the web"
    (tmp_path / "data/toy").mkdir(parents=True)
    (tmp_path / "data/toy/pairs.txt.gz").write_bytes(gzip.compress(b"local"))
    assert content(source("/good.zip")) == "local"


@pytest.mark.parametrize(
    ("name", "sha", "cause"),
    [
        ("/cut.zip", None, "Connection broken"),
        ("/good.zip", "0" * 64, "SHA256 hash .* does not match"),
        ("/pairs.txt", "md5:" + "0" * 32, "MD5 hash .* does not match"),
        ("/gone.zip", None, "404"),
        ("/escape.zip", None, "outside its folder"),
        ("/other.zip", None, "holds no pairs.txt"),
        ("/garbage.zip", None, "not a whole archive"),
        ("/empty/pairs.txt", None, "reply was empty"),
        ("/portal/pairs.txt", None, "sent a web page"),
    ],
)
def test_a_bad_download_leaves_nothing_and_says_what_to_do(source, tmp_path, name, sha, cause):
    with pytest.raises(PairlabError, match=cause) as error:
        content(source(name, sha))
    assert name in str(error.value) and str(tmp_path / "data/toy") in str(error.value)
    assert [p for p in tmp_path.rglob("*") if p.is_file() and p.suffix != ".lock"] == []


def test_a_link_in_an_archive_becomes_a_plain_file(source):
    with source("/link.zip").open() as (path,):
        assert not path.is_symlink()


def test_a_busy_server_and_a_cut_connection_are_tried_again(source, server):
    server.faults += ["busy", "cut"]
    assert content(source("/pairs.txt")) == "from the web"
    assert len(server.requests) == 3


def test_a_sweep_tries_a_failing_download_in_one_job_only(source, server, monkeypatch, tmp_path):
    server.faults += ["busy"] * (RETRIES + 1)
    monkeypatch.setenv("PAIRLAB_SWEEP", "first")
    messages = set()
    for _ in range(3):
        with pytest.raises(PairlabError, match="503") as error:
            content(source("/good.zip"))
        messages.add(str(error.value))
    assert len(messages) == 1 and len(server.requests) == RETRIES + 1
    monkeypatch.setenv("PAIRLAB_SWEEP", "second")
    assert content(source("/good.zip")) == "from the web"
    assert not list(tmp_path.rglob("*.failed"))


@pytest.mark.parametrize("place", ["data/toy", "cache/data/toy"])
def test_an_archive_placed_by_hand_is_unpacked_into_the_cache(source, tmp_path, monkeypatch, place):
    monkeypatch.setenv("PAIRLAB_OFFLINE", "1")
    archive = tmp_path / place / "good.zip"
    archive.parent.mkdir(parents=True)
    archive.write_bytes(FILES["/good.zip"])
    with pytest.raises(PairlabError, match=r"good\.zip has the checksum .* unpack it yourself"):
        content(source("/good.zip", "0" * 64))
    assert content(source("/good.zip")) == "from the web"
    assert (tmp_path / "cache/data/toy/inner/pairs.txt").exists() and archive.exists()
    assert not (tmp_path / "data/toy/inner").exists()


def test_a_download_joins_the_users_files_and_leaves_out_macos_litter(source, tmp_path):
    cache = tmp_path / "cache/data"
    for leftover in ("toy/set/notes.txt", ".toy.part/killed.txt"):
        (cache / leftover).parent.mkdir(parents=True)
        (cache / leftover).touch()
    assert content(source("/mac.zip")) == "from the web"
    files = {path.name for path in cache.rglob("*") if path.is_file() and path.suffix != ".lock"}
    assert files == {"notes.txt", "pairs.txt"}


def test_a_download_is_as_readable_as_any_new_file(source, tmp_path):
    (tmp_path / "new").touch()
    with source("/pairs.txt").open() as (path,):
        assert path.stat().st_mode == (tmp_path / "new").stat().st_mode


def test_offline_downloads_nothing(source, monkeypatch, no_network):
    monkeypatch.setenv("PAIRLAB_OFFLINE", "1")
    with pytest.raises(PairlabError, match="PAIRLAB_OFFLINE forbids"):
        content(source("/good.zip"))


def test_a_corrupt_file_gets_the_url_and_the_folder(source, tmp_path):
    (tmp_path / "data/toy").mkdir(parents=True)
    (tmp_path / "data/toy/pairs.txt.gz").write_bytes(gzip.compress(b"local" * 99)[:-9])
    with pytest.raises(PairlabError, match=r"(?s)cannot be read.*good\.zip.*data/toy"):
        content(source("/good.zip"))


def test_pairlab_data_lists_terms_and_presence(citation2_mock, monkeypatch, capsys):
    monkeypatch.setenv("PAIRLAB_DATA", str(citation2_mock))
    main(["data"])
    lines = {line.split()[0]: line for line in capsys.readouterr().out.splitlines()}
    assert "ODC-BY" in lines["ogbl_citation2"] and "present" in lines["ogbl_citation2"]
    assert "CC BY-NC-SA" in lines["sick"] and "missing" in lines["sick"]
