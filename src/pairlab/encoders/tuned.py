"""A fine-tuned encoder, whose files belong to one model."""

import shutil
import tempfile
import weakref
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from pairlab.encoders.image import ImageEncoder
from pairlab.encoders.sentence import SentenceEncoder


class TunedEncoder:
    """``inner`` reads the tuned weights from a folder, which a saved model takes along.

    Its revision is a hash of those weights, so its vectors are cached apart from any other's.
    """

    def __init__(self, inner: SentenceEncoder | ImageEncoder) -> None:
        self.inner = inner

    @classmethod
    def of(cls, save: Callable[[Path], SentenceEncoder | ImageEncoder]) -> "TunedEncoder":
        """What ``save`` writes and returns, in a folder that lasts as long as the result."""
        scratch = Path(tempfile.mkdtemp(prefix="pairlab-"))
        (folder := scratch / "tuned").mkdir()
        encoder = cls(save(folder))
        weakref.finalize(encoder, shutil.rmtree, scratch, ignore_errors=True)
        return encoder

    @property
    def revision(self) -> str:
        return self.inner.revision

    def __call__(self, items: Sequence[str]) -> np.ndarray:
        return self.inner(items)
