import gzip
import hashlib
import io
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from pairlab.cli.main import main
from pairlab.common.errors import PairlabError
from pairlab.common.files import read_text
from pairlab.data.readers.download import Download
from pairlab.data.readers.sources import Source


def zipped(name):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(name, "from the web")
    return buffer.getvalue()


def tarred_link():
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        link = tarfile.TarInfo("pairs.txt")
        link.type, link.linkname = tarfile.SYMTYPE, "../elsewhere.txt"
        archive.addfile(link)
    return buffer.getvalue()


FILES = {
    "/good.zip": zipped("inner/pairs.txt"),
    "/cut.zip": zipped("pairs.txt"),
    "/escape.zip": zipped("../pairs.txt"),
    "/link.tgz": tarred_link(),
    "/garbage.zip": b"no archive",
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path not in FILES:
            return self.send_error(404)
        body = FILES[self.path]
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:20] if self.path == "/cut.zip" else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.setenv("PAIRLAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PAIRLAB_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("PAIRLAB_OFFLINE")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        base = f"http://127.0.0.1:{server.server_port}"
        yield lambda name, sha=None: Source(
            "toy", "", ("pairs.txt",), (Download(base + name, sha),)
        )
        server.shutdown()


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
        ("/cut.zip", None, "connection was cut"),
        ("/good.zip", "0" * 64, "checksum"),
        ("/gone.zip", None, "404"),
        ("/escape.zip", None, "outside its folder"),
        ("/link.tgz", None, "holds no pairs.txt"),
        ("/garbage.zip", None, "not a whole archive"),
    ],
)
def test_a_bad_download_leaves_nothing_and_says_what_to_do(source, tmp_path, name, sha, cause):
    with pytest.raises(PairlabError, match=cause) as error:
        content(source(name, sha))
    assert name in str(error.value) and str(tmp_path / "data/toy") in str(error.value)
    assert [p for p in tmp_path.rglob("*") if p.is_file() and p.suffix != ".lock"] == []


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
