"""The choices that ``fit`` and ``compare`` share."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

from pairlab.common.errors import PairlabError
from pairlab.encoders import Encoder
from pairlab.encoders.spec import make_encoder
from pairlab.encoders.trainable import check_trainable
from pairlab.io import Reading
from pairlab.tasks.devices import trainer_on
from pairlab.tasks.recipe import Recipe

TASKS = ("directed", "similarity", "crossmodal")


@dataclass(frozen=True, kw_only=True)
class Options:
    """Each is an argument of :func:`pairlab.fit`, which describes it, and a flag of that name."""

    task: str = "directed"
    encoder: Any = None
    prompt: str | None = None
    vectors: Any = None
    source: str | None = None
    target: str | None = None
    label: str | None = None
    header: bool | None = None
    text: str | Sequence[str] | None = None
    features: str | Sequence[str] | None = None
    positive: Any = None
    charset: str | None = None
    items: Any = None
    separator: str | None = None
    hierarchy: bool = True
    matches: Any = None
    columns: Any = None
    id: str | None = None
    target_encoder: Any = None
    max_fpr: float | None = None
    steps: int | None = None
    seed: int = 0
    finetune: bool = False
    device: str = "cpu"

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
        trainer_on(self.device)
        if self.finetune and self.vectors is not None:
            raise PairlabError(
                "--finetune trains an encoder, and with --vectors there is none. Leave out "
                "--finetune, or leave out --vectors and give the items as texts"
            )
        if self.finetune and self.target_encoder is None:
            check_trainable(self.text_encoder(), "--encoder", "--finetune")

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
        if not matching and (self.columns or self.id or self.target_encoder is not None):
            raise PairlabError("--columns, --id and --target-encoder need --matches")
        if matching and self.task == "similarity":
            raise PairlabError("--matches takes two tables, and --task similarity one")

    @property
    def reading(self) -> Reading:
        """The options that say how to read a file."""
        return Reading(**{option.name: getattr(self, option.name) for option in fields(Reading)})

    @property
    def recipe(self) -> Recipe:
        """The ways to train the task's heads."""
        return Recipe(self.task, self.seed, self.steps, self.max_fpr, self.device)

    def text_encoder(self) -> Encoder:
        """The encoder for items that are texts."""
        return make_encoder(self.encoder, self.prompt)
