"""The options of ``fit`` and ``compare``. Each is a keyword in Python and a flag in the shell.

This module loads no torch, so a wrong option is refused at once.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

from pairlab.common.errors import PairlabError

if TYPE_CHECKING:
    from pairlab.io import Reading

TASKS = ("directed", "similarity", "crossmodal")
READING, TAXONOMIES, RECORDS = "reading files", "taxonomies", "two tables of records"
Columns = str | Sequence[str] | None


def option(value: str | None, help: str, default: Any = None, group: str | None = None) -> Any:
    """``value`` is what the shell's help calls the flag's value. A switch has none."""
    return field(default=default, metadata={"value": value, "help": help, "group": group})


@dataclass(frozen=True, kw_only=True)
class Options:
    """In Python, a FILE may also be a DataFrame, and an encoder may be a model object."""

    task: str = option(
        "TASK",
        "directed for ordered pairs (default), similarity for one labelled table, "
        "or crossmodal for two tables whose rows go together",
        "directed",
    )
    encoder: Any = option(
        "E",
        "for texts: minilm (default), hashing (no download), a hub name or a folder; "
        "for images: a timm model (default: resnet18), hog or pixels",
    )
    prompt: str | None = option("TEXT", "what the encoder needs before each text, as 'query: '")
    vectors: Any = option(
        "FILE", "for ids: a table with an id column, GloVe or word2vec text, or an .npz file"
    )
    max_fpr: float | None = option(
        "RATE", "train for false positive rates up to this, and report the threshold"
    )
    steps: int | None = option("N", "the most training steps (default: by the data's size)")
    seed: int = option("N", "draws the split and the training run", 0)
    reviewed: Any = option("FILES", "a file of `pairlab review` with answers; may be repeated")
    finetune: bool = option(
        None, "also train the encoder, and keep that if validation prefers it", False
    )
    device: str = option("D", "where to encode and train: cpu (default), cuda or cuda:N", "cpu")

    source: str | None = option(
        "COLUMN", "by name, or as 'column 2' (default: by the header)", group=READING
    )
    target: str | None = option("COLUMN", "likewise", group=READING)
    label: str | None = option("COLUMN", "the labels, or none (default: label)", group=READING)
    positive: Any = option(
        "LABELS", "the labels of related pairs, where they are not 1 and 0", group=READING
    )
    text: Columns = option(
        "COLUMNS", "each item's text; several, as in name,city, are joined", group=READING
    )
    features: Columns = option("COLUMNS", "the numbers, as in x,y or first:last", group=READING)
    header: bool | None = option(
        None, "the first row is data, and the columns are 'column 1', ...", group=READING
    )
    charset: str | None = option(
        "NAME", "the files' encoding, such as cp1251 (default: detected)", group=READING
    )

    items: Any = option(
        "FILE", "a table of id, name, description and synonyms for the ids", group=TAXONOMIES
    )
    separator: str | None = option(
        "TEXT", "what stands between several parents in one cell", group=TAXONOMIES
    )
    hierarchy: bool = option(
        None, "only the listed pairs are related, and no further ancestors", True, TAXONOMIES
    )

    matches: Any = option("FILE", "the known matches: two columns of ids", group=RECORDS)
    columns: str | Mapping[str, str] | None = option(
        "A=B,A=B", "columns that go together though their names differ", group=RECORDS
    )
    id: str | None = option(
        "COLUMN", "the id column of both tables, or A=B (default: id)", group=RECORDS
    )
    target_encoder: Any = option(
        "E", "the second table's encoder (default: --encoder)", group=RECORDS
    )

    def __post_init__(self) -> None:
        if self.task not in TASKS:
            raise PairlabError(f"task is {self.task!r}; choose from {', '.join(TASKS)}")
        if self.encoder is not None and self.vectors is not None:
            raise PairlabError("Give --encoder for texts or --vectors for ids, not both")
        if not isinstance(self.seed, int) or not 0 <= self.seed < 2**32:
            raise PairlabError(
                f"--seed is {self.seed!r}; it must be a whole number from 0 to 2³² − 1"
            )
        if self.steps is not None and (not isinstance(self.steps, int) or self.steps < 1):
            raise PairlabError(
                f"--steps is {self.steps!r}; it must be a whole number of at least 1"
            )
        if self.max_fpr is not None and not 0 < self.max_fpr < 1:
            raise PairlabError(f"--max-fpr is {self.max_fpr}; it must be a share, such as 0.01")
        self._refuse_other_tasks_options()
        _ = self.reading  # It checks its own options.
        if self.finetune and self.vectors is not None:
            raise PairlabError(
                "--finetune trains an encoder, and with --vectors there is none. Leave out "
                "--finetune, or leave out --vectors and give the items as texts"
            )

    def _refuse_other_tasks_options(self) -> None:
        matching = self.matches is not None
        directed = self.task == "directed" and not matching
        if not (directed or matching) and (self.source or self.target or self.positive is not None):
            raise PairlabError("--source, --target and --positive are for files of pairs only")
        if self.text and (self.task == "directed" or self.vectors is not None):
            raise PairlabError("--text is for the texts of --task similarity or crossmodal")
        if self.features and self.task == "directed" and self.vectors is None:
            raise PairlabError("--features needs --vectors, or --task similarity or crossmodal")
        if self.prompt and self.vectors is not None:
            raise PairlabError("--prompt is for an encoder of texts, and --vectors needs none")
        if not directed and (self.items is not None or self.separator or not self.hierarchy):
            raise PairlabError(
                "--items, --separator and --no-hierarchy are for directed pairs only"
            )
        if matching and self.task == "similarity":
            raise PairlabError("--matches takes two tables, and --task similarity one")
        if self.reviewed is not None and not (directed or matching):
            raise PairlabError("--reviewed is for a taxonomy, or for two tables of records")

    def is_matching(self, tables: Sequence[Any]) -> bool:
        """Whether ``tables`` are two tables of records, to be matched."""
        return self.matches is not None or (self.task == "directed" and len(tables) == 2)

    def check_tables(self, tables: Sequence[Any]) -> None:
        """Refuse a number of tables that the task cannot take, and options that suit others."""
        matching = self.is_matching(tables)
        if not matching and (self.columns or self.id or self.target_encoder is not None):
            raise PairlabError("--columns, --id and --target-encoder need two tables of records")
        if matching and self.finetune:
            raise PairlabError("For records the encoder stays frozen. Leave out --finetune")
        if matching and self.vectors is not None:
            raise PairlabError("Records take no --vectors. Put the numbers in the tables' columns")
        if matching and (self.items is not None or self.separator or not self.hierarchy):
            raise PairlabError("--items, --separator and --no-hierarchy take one table of pairs")
        if self.task == "similarity" and len(tables) != 1:
            raise PairlabError("--task similarity takes one table. Two need --task crossmodal")
        if self.task == "crossmodal" and len(tables) != 2:
            raise PairlabError("--task crossmodal takes two tables: the sources, then the targets")
        if self.task == "directed" and not matching and len(tables) != 1:
            raise PairlabError("Give one table of directed pairs, or two tables of records")

    @property
    def reading(self) -> "Reading":
        """The options that say how to read a file."""
        from pairlab.io import Reading

        return Reading(**{each.name: getattr(self, each.name) for each in fields(Reading)})


OPTIONS = {each.name: each for each in fields(Options)}
COMPARE_OPTIONS = {name: o for name, o in OPTIONS.items() if o.metadata["group"] != RECORDS}


def flag(name: str) -> str:
    """An option's name in the shell. A switch that is usually on is turned off by ``--no-``."""
    is_negated = name in ("header", "hierarchy")
    return f"--{'no-' * is_negated}{name.replace('_', '-')}"
