"""A sentence-transformers model as an encoder."""

import io
import logging
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.common.files import digest
from pairlab.encoders.bert_folder import BertFolder
from pairlab.encoders.cache import cached_vectors, features_folder
from pairlab.encoders.device import chosen_device
from pairlab.encoders.model_files import Download, commit_is_missing, folder_digest
from pairlab.encoders.outside import sentence_vectors

if TYPE_CHECKING:
    from pairlab.encoders.bert import Bert

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
RUNTIMES = ("library", "float32", "bfloat16")
MANY = 2000  # Texts from which bfloat16 saves more than a few seconds.
FEW = 256  # Texts that a CPU encodes before the library has started on a GPU.
# These are trained with a prompt, and their files do not say so.
E5 = re.compile(r"intfloat/(multilingual-)?e5-(small|base|large)(-v2|-unsupervised)?")


class SentenceEncoder:
    """A sentence-transformers model, by hub name or folder. Vectors are cached on disk.

    ``prompt`` goes before each text. ``None`` means the model's own, if it has one, such as
    ``query: `` for an E5 model, and ``""`` drops it. ``commit`` pins a hub model; without one, it
    is the copy on this machine, or else the latest.

    With the ``runtime`` ``float32`` or ``bfloat16``, a plain BERT is run without the library,
    which is faster. The first gives the library's vectors, up to float32's rounding.
    """

    def __init__(
        self,
        model: str = MINILM,
        prompt: str | None = None,
        runtime: str = "library",
        commit: str | None = None,
    ) -> None:
        if not isinstance(prompt, str | None):
            raise PairlabError(f"prompt is {prompt!r}; it must be a text, such as 'query: '")
        if runtime not in RUNTIMES:
            raise PairlabError(f"runtime is {runtime!r}; it must be library, float32 or bfloat16")
        folder = Path(model).expanduser()
        self._is_folder = folder.is_dir()
        self.model = str(folder.resolve() if self._is_folder else model)
        self.prompt = "query: " if prompt is None and E5.fullmatch(self.model) else prompt
        self.runtime, self.commit = runtime, commit
        self._loaded: Any = None

    @cached_property
    def revision(self) -> str:
        """A hash of the model's files and the prompt, then the runtime if it is our own."""
        return f"{self._content}-{self.runtime}" if self._bert_folder else self._content

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        if len(texts) == 0:
            return self([""])[:0]
        folder, also = features_folder(self.model, self.revision), []
        if self._bert_folder and self.runtime == "float32":
            also.append(features_folder(self.model, self._content))  # The library's vectors.
        return cached_vectors(folder, texts, self._compute, also)

    def commit_in_use(self) -> str | None:
        """The commit of a hub model that is pinned, or is on this machine. Downloads nothing."""
        if self._is_folder or self.commit:
            return self.commit
        found = Download.find(self.model)
        return found.commit if found else None

    def for_bulk(self, count: int) -> "SentenceEncoder":
        """This encoder, or its bfloat16 form where that pays for ``count`` texts.

        Only MiniLM has one, since only its vectors are known to keep a cosine of 0.9999.
        """
        if count < MANY or (self.model, self.runtime) != (MINILM, "float32"):
            return self
        from pairlab.encoders import bert

        if bert.has_bfloat16() and chosen_device(is_large=True) == "cpu":
            return SentenceEncoder(self.model, self.prompt, "bfloat16", self.commit)
        return self

    def _compute(self, texts: list[str]) -> np.ndarray:
        device = chosen_device(is_large=len(texts) > FEW or not self._bert_folder)
        if self._bert_folder and (device == "cpu" or self.runtime == "bfloat16"):
            return self._bert(texts, self.prompt)
        return sentence_vectors(self.load().to(device), texts, self.prompt)

    @cached_property
    def _content(self) -> str:
        """A hash of the model's files and the prompt, after the commit if it is the hub's."""
        if self._is_folder:
            try:
                return digest([folder_digest(Path(self.model)), self.prompt])
            except OSError as error:
                raise self._cannot_load(error) from error
        found = self._download
        return f"{found.commit}-{digest([found.name, folder_digest(found.folder), self.prompt])}"

    @cached_property
    def _bert_folder(self) -> BertFolder | None:
        if self.runtime == "library":
            return None
        return BertFolder.read(Path(self.model) if self._is_folder else self._download.folder)

    @cached_property
    def _bert(self) -> "Bert":
        import torch

        from pairlab.encoders.bert import Bert

        assert self._bert_folder
        try:
            return Bert(self._bert_folder, getattr(torch, self.runtime))
        except Exception as error:  # The tokenizer raises no narrower kind.
            raise self._cannot_load(error) from error

    @cached_property
    def _download(self) -> Download:
        found = Download.find(self.model, self.commit)
        if found is None:
            try:
                self._load(self.model, self.commit)  # The library knows which files to fetch.
            except PairlabError as error:
                if self.commit:
                    raise commit_is_missing(self.model, self.commit) from error
                raise
            found = Download.find(self.model, self.commit)
        if found is None:
            raise self._cannot_load("its weights are not in the hub's cache after the download")
        found.complete()
        self.commit = found.commit
        return found

    def load(self) -> Any:
        """The library's own ``SentenceTransformer``. Only a text that is not cached needs it."""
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
                with quiet(show_bars=not local), torch.random.fork_rng(devices=[]):
                    network = SentenceTransformer(
                        name, revision=commit, local_files_only=local, device="cpu"
                    )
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
def quiet(show_bars: bool) -> Iterator[None]:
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
