"""Where a sentence-transformers model's files are, found without importing that slow library.

Given a download that lacks a file, the library does not complain. It builds another model: one
with no normalisation, say, or another length limit. So a download is checked before it is used.
"""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pairlab.common.errors import PairlabError
from pairlab.common.files import cache_dir, digest, sha256, write_text
from pairlab.common.messages import log

LARGE = 1 << 24  # Bytes from which a file's hash is remembered between runs.
UNREAD_FOLDERS = {"onnx", "openvino"}
UNREAD_SUFFIXES = {".md", ".onnx", ".h5", ".msgpack", ".ot"}


@dataclass(frozen=True)
class Download:
    """One commit of a hub model, in the hub's cache on this machine."""

    name: str
    folder: Path

    @classmethod
    def find(cls, model: str, commit: str | None = None) -> "Download | None":
        """The download of ``model``, if its weights are here."""
        # The library gives a bare name its own organisation, except a few such as `gpt2`.
        for name in [model] if "/" in model else [f"sentence-transformers/{model}", model]:
            for file in ("modules.json", "config.json"):
                if isinstance(path := _cached(name, file, commit), str):
                    folder = Path(path).parent
                    if any(found.suffix in (".safetensors", ".bin") for found in _files(folder)):
                        return cls(name, folder)
        return None

    @property
    def commit(self) -> str:
        return self.folder.name

    def complete(self) -> None:
        """Fetch the settings that are neither here nor known to be no part of the model."""
        from huggingface_hub import hf_hub_download

        for file in self._settings():
            # The hub's client notes absent files too, but not when it talks to a mirror.
            absent = cache_dir() / "models" / f"absent-{digest([self.name, self.commit, file])}"
            if _cached(self.name, file, self.commit) or absent.exists():
                continue
            try:
                hf_hub_download(self.name, file, revision=self.commit, cache_dir=_hub_cache())
            except Exception as error:  # The hub client raises many kinds.
                if not _not_found(error):
                    self._go_without(file)
                    return
                write_text(absent, f"{self.name} has no {file}\n")

    def _settings(self) -> Iterator[str]:
        """The files that the library would silently do without. The first names the others."""
        if "/" not in self.name:
            return  # The models with a bare name are all plain transformers.
        yield "modules.json"
        try:
            modules = json.loads((self.folder / "modules.json").read_bytes())
            kinds = [(module["type"].rpartition(".")[2], module["path"]) for module in modules]
        except (OSError, ValueError, LookupError, TypeError):
            return  # A plain transformer; or a damaged file, which loading will report.
        yield "config_sentence_transformers.json"
        for kind, path in kinds:
            if kind == "Transformer":
                yield Path(path, "sentence_bert_config.json").as_posix()
                yield Path(path, "tokenizer_config.json").as_posix()
            elif kind in ("Pooling", "Dense"):
                yield Path(path, "config.json").as_posix()

    def _go_without(self, file: str) -> None:
        doubt = (
            f"The downloaded copy of '{self.name}' has no {file}, and the hub cannot be reached "
            "to ask whether it should"
        )
        if file == "modules.json":
            raise PairlabError(
                f"{doubt}.\nWithout that file the vectors may be wrong. Run once with a "
                f"connection, or, if this is a plain transformer, give its folder: {self.folder}"
            )
        log.warning(f"{doubt}. It is used as it is")


def commit_is_missing(model: str, commit: str) -> PairlabError:
    """The error for a pinned commit that cannot be had."""
    return PairlabError(
        f"The commit {commit[:12]} of the encoder '{model}' is needed. It is not on this machine, "
        f"and cannot be downloaded. Run once with a connection, or try another commit with "
        f"--encoder {model}"
    )


def folder_digest(folder: Path) -> str:
    """A hash of the names and contents of the files that can decide a model's vectors."""
    return digest(file_hashes(folder))


def file_hashes(folder: Path) -> dict[str, str]:
    """The hash of each such file, by its name."""
    return {path.relative_to(folder).as_posix(): _hash(path) for path in sorted(_files(folder))}


def _files(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.name.startswith("."):
            continue
        if path.is_dir() and path.name not in UNREAD_FOLDERS:
            yield from _files(path)
        elif path.is_file() and path.suffix not in UNREAD_SUFFIXES:
            yield path


def _hash(path: Path) -> str:
    facts = path.stat()
    if facts.st_size < LARGE:
        return sha256(path)
    # Any write moves the change time, even one that puts the modification time back.
    stamp = digest([str(path.resolve()), facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns])
    note = cache_dir() / "models" / f"hash-{stamp}"
    if not note.exists():
        write_text(note, sha256(path))
    return note.read_text()


def _cached(name: str, file: str, commit: str | None = None) -> object:
    """The file's path; a marker, if the model is known to have no such file; or else None."""
    from huggingface_hub import try_to_load_from_cache

    try:
        return try_to_load_from_cache(name, file, _hub_cache(), commit)
    except ValueError:  # Not a hub name.
        return None


def _not_found(error: BaseException) -> bool:
    """Whether the server answered 404. The client wraps a mirror's in its error for no answer."""
    responses = (getattr(link, "response", None) for link in (error, error.__cause__))
    return any(response is not None and response.status_code == 404 for response in responses)


def _hub_cache() -> str | None:
    home = os.environ.get("SENTENCE_TRANSFORMERS_HOME")
    return None if home is None else str(Path(home).expanduser())
