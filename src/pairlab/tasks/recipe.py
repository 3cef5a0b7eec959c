"""From a head's name to the settings that train it, by ``conf/fit/<task>.yaml``."""

import copy
import math

from omegaconf import OmegaConf

from pairlab.common.errors import PairlabError
from pairlab.common.files import conf_dir
from pairlab.common.messages import suggestion
from pairlab.heads.lookup import head_class
from pairlab.tasks import build
from pairlab.tasks.devices import trainer_on

HeadChoice = str | type
"""A name in the task's list, or a head of the user's own: its class or its dotted path."""


def name_of(head: HeadChoice) -> str:
    """What a report calls a head."""
    return head if isinstance(head, str) else f"{head.__module__}.{head.__qualname__}"


class Recipe:
    """A task's heads, and the ways to train each."""

    def __init__(
        self,
        task: str,
        seed: int = 0,
        steps: int | None = None,
        max_fpr: float | None = None,
        device: str = "cpu",
    ) -> None:
        self.task, self.seed, self.steps = task, seed, steps
        self.max_fpr, self.device = max_fpr, device
        self.conf, self.tuning = _read(task), _read("finetune")
        self.stand_in: list[str] | None = self.tuning["stand_in"].get(task)
        """The head that trains the encoder, where the task's own cannot."""
        self.default: list[str] = self.conf["default"]
        self.heads: list[str] = list(self.conf["heads"])
        self.controls: list[str] = list(self.conf["controls"])

    def check(self, head: HeadChoice) -> HeadChoice:
        """``head``, if this task has it or it is a head of the user's own."""
        if _is_outside(head):
            head_class(head)
            return head
        known = self.heads + self.controls
        if head not in known:
            raise PairlabError(
                f"The {self.task} task has no head {head!r}.{suggestion(str(head), known)} "
                f"Choose from {', '.join(known)}, or name your own as package.module.Class"
            )
        return head

    def candidates(self, head: HeadChoice, size: int) -> list[build.Settings]:
        """The resolved configs to choose among, for ``size`` training examples."""
        if _is_outside(head):
            return [
                _with_head(self._settings([*own, *variant], size), head)
                for own in self.conf["outside"]
                for variant in self.conf["variants"]
            ]
        own = (self.conf["heads"] | self.conf["controls"])[head]
        if own is None:
            tuned = (conf_dir() / "method" / f"best_{head}.yaml").exists()
            own = [f"method=best_{head}"] if tuned else ["+recipe=best", f"head={head}"]
        return [self._settings([*own, *variant], size) for variant in self.conf["variants"]]

    def finetuning(self, frozen: build.Settings, head: str, size: int) -> build.Settings:
        """The settings that train the encoder too, for a head that ``frozen`` trained alone."""
        conf = self.tuning
        settings = self._settings(self.stand_in, size) if self.stand_in else copy.deepcopy(frozen)
        for changes in (conf[self.task], conf["heads"].get(head, {})):
            for group, values in changes.items():  # With --max-fpr, the loss has no temperature.
                settings[group] |= {key: values[key] for key in values.keys() & settings[group]}
        settings["finetune"] = dict(conf["finetune"])
        return self._budgeted(settings, conf["steps"], size)

    def _settings(self, own: list[str], size: int) -> build.Settings:
        conf = self.conf
        overrides = [*conf["overrides"], *own, "threads=null"]
        if self.max_fpr:
            overrides += [text.format(max_fpr=self.max_fpr) for text in conf["max_fpr"]]
        settings = build.settings_for(overrides)
        settings["seed"] = self.seed
        settings["trainer"] |= trainer_on(self.device)
        if self.max_fpr:
            # A head's temperature is the unit of its scores.
            margin = settings["loss"].get("temperature", 1.0)
            settings["loss"] = build.settings_for(["loss=auc"])["loss"]
            settings["loss"] |= {"margin": margin, "fpr_range": [0.0, self.max_fpr]}
        return self._budgeted(settings, conf["steps"], size)

    def _budgeted(self, settings: build.Settings, budget: dict, size: int) -> build.Settings:
        batches = settings["datamodule"]
        batches["batch_size"] = min(batches["batch_size"], max(size, 8))
        wanted = math.ceil(budget["passes"] * size / batches["batch_size"])
        steps = self.steps or min(max(wanted, budget["least"]), budget["most"])
        settings["trainer"]["max_steps"] = steps
        batches["round_steps"] = max(min(5, steps), math.ceil(steps / budget["rounds"]))
        return settings


def matching_settings(
    seed: int, steps: int | None, max_fpr: float | None, device: str
) -> build.Settings:
    """The settings that train the head behind ``match``."""
    overrides = ["+recipe=matching", f"seed={seed}", "threads=null"]
    if steps:
        overrides.append(f"trainer.max_steps={steps}")
    if max_fpr:
        overrides.append(f"task.max_fpr={max_fpr}")
    settings = build.settings_for(overrides)
    settings["trainer"] |= trainer_on(device)
    return settings


def _read(name: str) -> build.Settings:
    return build.resolve(OmegaConf.load(conf_dir() / "fit" / f"{name}.yaml"))  # type: ignore[arg-type]


def _is_outside(head: HeadChoice) -> bool:
    return not isinstance(head, str) or "." in head


def _with_head(settings: build.Settings, head: HeadChoice) -> build.Settings:
    """The head gets the data's ``dim``, and its own defaults for the rest."""
    settings["head"] = {"_target_": head}
    if "head" in settings["datamodule"]:
        settings["datamodule"]["head"] = head
    return settings
