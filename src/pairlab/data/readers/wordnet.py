"""WordNet 3.0's nouns, through NLTK."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pairlab.data.hierarchy import split_hierarchy
from pairlab.data.pairs import PairData
from pairlab.data.readers.sources import SOURCES

SOURCE = SOURCES["wordnet"]


def read(split: str, definitions: bool = True) -> PairData:
    """Synset → hypernym pairs, instances included. A text is the first lemma and the gloss.

    Without ``definitions`` it is the lemma alone, which several synsets may share.
    """
    terms, edges = {}, []
    for synset in synsets("n"):
        name = lemma(synset)
        terms[synset.name()] = f"{name}: {synset.definition()}" if definitions else name
        edges += [(synset.name(), parent.name()) for parent in parents(synset)]
    # Sorted by name, because offsets, and so the order, differ between builds.
    return split_hierarchy(dict(sorted(terms.items())), edges, split)


def lemma(synset: Any) -> str:
    """A synset's first lemma, as plain words."""
    return synset.lemma_names()[0].replace("_", " ")


def parents(synset: Any) -> list[Any]:
    """A synset's hypernyms, of either kind."""
    return synset.hypernyms() + synset.instance_hypernyms()


def synsets(*parts_of_speech: str) -> list[Any]:
    """NLTK's synsets for the parts of speech given."""
    from nltk.corpus.reader.wordnet import WordNetError

    with SOURCE.open() as (path,):
        try:
            reader = _reader(path.resolve())
            return [synset for pos in parts_of_speech for synset in reader.all_synsets(pos)]
        except WordNetError as error:
            raise ValueError(error) from error


def _reader(path: Path) -> Any:
    import nltk
    from nltk.corpus.reader.wordnet import WordNetCorpusReader

    class Reader(WordNetCorpusReader):
        def open(self, file: str) -> Any:
            if file == "lexnames":  # Debian ships none, and we need no lexicographer's names.
                return io.StringIO("".join(f"{i} file{i} 0\n" for i in range(45)))
            with _readable(path.parent):  # Synsets open files long after the reader is made.
                return super().open(file)

        def map_wn(self, version: str = "wordnet") -> None:
            """Skip the multilingual map, which would look for NLTK's own copy."""

    with _readable(path.parent), warnings.catch_warnings(action="ignore"):
        if path.suffix == ".zip":
            return Reader(nltk.data.ZipFilePathPointer(str(path), "wordnet/"), None)
        return Reader(str(path.parent), None)


@contextmanager
def _readable(folder: Path) -> Iterator[None]:
    """NLTK opens files only under the folders on its search path."""
    import nltk

    nltk.data.path.append(str(folder))
    try:
        yield
    finally:
        nltk.data.path.pop()
