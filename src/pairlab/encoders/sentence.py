"""A sentence-transformers model as an encoder."""

import io
import logging
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.files import digest
from pairlab.encoders.cache import cached_vectors, features_folder
from pairlab.encoders.model_files import Download, folder_digest
from pairlab.encoders.outside import sentence_vectors

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


class SentenceEncoder:
    """A sentence-transformers model, by hub name or folder. Vectors are cached on disk.

    ``prompt`` goes before each text, as ``query: `` must for an E5 model. ``None`` keeps the
    model's own default prompt, if it has one, and ``""`` drops it.
    """

    def __init__(self, model: str = MINILM, prompt: str | None = None) -> None:
        if not isinstance(prompt, str | None):
            raise PairlabError(f"prompt is {prompt!r}; it must be a text, such as 'query: '")
        folder = Path(model).expanduser()
        self._is_folder = folder.is_dir()
        self.model = str(folder.resolve() if self._is_folder else model)
        self.prompt = prompt
        self._loaded: Any = None

    @cached_property
    def revision(self) -> str:
        """A hash of the model's files and the prompt, after the commit if it is the hub's."""
        if self._is_folder:
            try:
                return digest([folder_digest(Path(self.model)), self.prompt])
            except OSError as error:
                raise self._cannot_load(error) from error
        found = self._download
        return f"{found.commit}-{digest([found.name, folder_digest(found.folder), self.prompt])}"

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        if len(texts) == 0:
            return self([""])[:0]
        return cached_vectors(
            features_folder(self.model, self.revision),
            texts,
            lambda new: sentence_vectors(self._network(), new, self.prompt),
        )

    @cached_property
    def _download(self) -> Download:
        found = Download.find(self.model)
        if found is None:
            self._load(self.model)  # The library knows which files to fetch.
            found = Download.find(self.model)
        if found is None:
            raise self._cannot_load("its weights are not in the hub's cache after the download")
        found.complete()
        return found

    def _network(self) -> Any:
        """The model of ``revision``. Only a text that is not cached needs it."""
        if self._loaded is None and self._is_folder:
            self._loaded = self._load(self.model, local=True)
        elif self._loaded is None:
            name, commit = self._download.name, self._download.commit
            try:
                self._loaded = self._load(name, commit, local=True)
            except PairlabError:  # The download lacks a file that the library cannot do without.
                self._loaded = self._load(name, commit)
        return self._loaded

    def _load(self, name: str, commit: str | None = None, local: bool = False) -> Any:
        # Some of what it imports prints, and standard output may be carrying a result.
        with redirect_stdout(sys.stderr):
            import torch
            from sentence_transformers import SentenceTransformer

            try:
                # Loading may draw random numbers, and a seeded run must not depend on the cache.
                with _quiet(show_bars=not local), torch.random.fork_rng(devices=[]):
                    network = SentenceTransformer(name, revision=commit, local_files_only=local)
            except Exception as error:  # The hub client raises many kinds.
                raise self._cannot_load(error) from error
        # With no vocabulary file, transformers makes a tokenizer to which every word is unknown.
        tokenizer = getattr(network[0], "tokenizer", None)
        special = getattr(tokenizer, "all_special_tokens", None)
        if tokenizer is not None and special and len(tokenizer) <= len(special):
            raise self._cannot_load("its tokenizer's files are missing")
        return network

    def _cannot_load(self, cause: Exception | str) -> PairlabError:
        reason = str(cause).strip().partition("\n")[0]
        return PairlabError(
            f"Cannot load the encoder '{self.model}': {reason}\n"
            "Give a hub name or a folder, or use the hashing encoder, which needs no download."
        )


@contextmanager
def _quiet(show_bars: bool) -> Iterator[None]:
    """Hide transformers' reports for a while, and its progress bars unless it is downloading."""
    logger = logging.getLogger("transformers")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        # Its own switch for the bars would also overwrite the user's settings for the hub's.
        with redirect_stderr(sys.stderr if show_bars else io.StringIO()):
            yield
    finally:
        logger.setLevel(level)
