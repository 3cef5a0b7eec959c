"""arXiv's hep-th papers of 1992 to 2003 (KDD Cup 2003), under Citation2's protocol."""

import re
import tarfile
from pathlib import Path

import numpy as np

from pairlab.common.files import read_text
from pairlab.common.validation import at_least
from pairlab.data.pairs import PairData, distinct, from_splits
from pairlab.data.readers.citation_small import hold_out
from pairlab.data.readers.sources import SOURCES

SOURCE = SOURCES["hepth"]


def read(since: int = 2003, dim: int | None = 128) -> PairData:
    """Citing → cited pairs. The papers from the year ``since`` on are the queries.

    Features are the TF-IDF of title and abstract, reduced to ``dim`` by SVD: like Citation2's,
    they know a paper's words and none of its citations. With no ``dim``, the encoder makes them.
    """
    at_least(1992, since=since)
    with SOURCE.open() as (citations, archive):
        edges, abstracts = _citations(citations), _abstracts(archive)
        papers, ids = np.unique(_dated(edges), return_inverse=True)
        if missing := [paper for paper in papers.tolist() if paper not in abstracts]:
            raise ValueError(f"{archive.name} lacks the paper {str(missing[0])[2:]}")
    texts = [abstracts[paper] for paper in papers.tolist()]
    recent = int(np.searchsorted(papers, since * 100_000))
    splits = hold_out(distinct(ids.reshape(-1, 2)), len(papers), recent)
    items = {"texts": texts} if dim is None else {"features": _features(texts, dim)}
    note = (
        f"**A stand-in for OGBL-Citation2**, under its protocol: {len(papers):,} papers of arXiv's "
        f"hep-th. Each of {len(splits[2].pairs):,} papers from {since} on gives one reference to "
        "validation and one to the test, to be ranked against 1,000 earlier papers."
    )
    return from_splits(splits, len(papers), (), note=note, **items)


def _dated(ids: np.ndarray) -> np.ndarray:
    """arXiv's ids, YYMMNNN, with their century in front, so that they sort by date."""
    return ids + np.where(ids >= 9_000_000, 19, 20) * 10_000_000


def _citations(path: Path) -> np.ndarray:
    text = read_text(path)
    edges = np.loadtxt(text.splitlines(), np.int64, ndmin=2)
    if (stated := re.search(r"^#.*Edges: (\d+)", text, re.MULTILINE)) and int(stated[1]) != len(
        edges
    ):
        raise ValueError(f"{path.name} has {len(edges)} edges, and its header says {stated[1]}")
    return edges


def _abstracts(path: Path) -> dict[int, str]:
    """Each paper's title and abstract, by its dated id. Authors and dates are left out."""
    ids, texts = [], []
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                name = re.fullmatch(r"(?:.*/)?(\d{7})\.abs", member.name)
                if name and member.isfile() and (file := archive.extractfile(member)):
                    ids.append(int(name[1]))
                    texts.append(_text(file.read().decode(errors="replace"), member.name))
    except tarfile.TarError as error:
        raise ValueError(f"{path.name} is not a whole archive") from error
    return dict(zip(_dated(np.array(ids, np.int64)).tolist(), texts, strict=True))


def _text(record: str, name: str) -> str:
    # Lines of two backslashes enclose the header and the abstract. A long title goes on indented.
    parts = re.split(r"(?m)^\\\\\s*$", record)
    if len(parts) < 3 or not (title := re.search(r"(?m)^Title:(.*(?:\n .*)*)", parts[1])):
        raise ValueError(f"{name} has no title and abstract")
    return " ".join(f"{title[1].rstrip()}. {' '.join(parts[2:])}".split())


def _features(texts: list[str], dim: int) -> np.ndarray:
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfVectorizer

    words = TfidfVectorizer(min_df=2, stop_words="english", sublinear_tf=True).fit_transform(texts)
    svd = TruncatedSVD(at_least(1, dim=dim), random_state=0)
    return svd.fit_transform(words).astype(np.float32)
