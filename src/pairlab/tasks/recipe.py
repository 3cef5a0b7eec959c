"""From a head's name to the settings that `fit` trains it with, by ``conf/fit/<task>.yaml``."""

import copy
import math
from functools import cache
from typing import Any

from omegaconf import OmegaConf

from pairlab.common.errors import PairlabError
from pairlab.common.files import conf_dir
from pairlab.common.messages import suggestion
from pairlab.tasks import build
from pairlab.tasks.devices import trainer_on

HeadChoice = str | type
"""A name in the task's list, or a head of the user's own: its class or its dotted path."""
Changes = dict[str, Any]
"""``{"loss": "auc"}`` takes a file of ``conf/``, and ``{"loss.margin": 2}`` sets one key."""

TRAINING = ("task", "datamodule", "loss", "optimizer", "trainer")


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
        self.conf, self.tuning = _read(f"fit/{task}"), _read("fit/finetune")
        self.stand_in: Changes | None = self.tuning["stand_in"].get(task)
        """The head that trains the encoder, where the task's own cannot."""
        self.default: list[str] = self.conf["default"]
        self.heads: list[str] = list(self.conf["heads"])
        self.controls: list[str] = list(self.conf["controls"])

    def check(self, head: HeadChoice) -> HeadChoice:
        """``head``, if this task has it or it is a head of the user's own."""
        if _is_outside(head):
            from pairlab.heads.lookup import head_class  # A wrong name is refused without torch.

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
        variants = self.conf["variants"]
        if _is_outside(head):
            return [
                _with_head(self._settings({"head": self.default[0]} | own | variant, size), head)
                for own in self.conf["outside"]
                for variant in variants
            ]
        own = {"head": head} | (self.conf["heads"] | self.conf["controls"])[head]
        return [self._settings(own | variant, size) for variant in variants]

    def finetuning(self, frozen: build.Settings, head: str, size: int) -> build.Settings:
        """The settings that train the encoder too, for a head that ``frozen`` trained alone."""
        conf = self.tuning
        settings = self._settings(self.stand_in, size) if self.stand_in else copy.deepcopy(frozen)
        for changes in (conf[self.task], conf["heads"].get(head, {})):
            for group, values in changes.items():  # With --max-fpr, the loss has no temperature.
                settings[group] |= {key: values[key] for key in values.keys() & settings[group]}
        settings["finetune"] = dict(conf["finetune"])
        return self._budgeted(settings, conf["steps"], size)

    def _settings(self, own: Changes, size: int) -> build.Settings:
        changes = [self.conf["all"], own, self.conf["max_fpr"] if self.max_fpr else {}]
        settings = _assembled(changes, self.seed, self.max_fpr, self.device)
        if self.max_fpr:
            # A head's temperature is the unit of its scores.
            margin = settings["loss"].get("temperature", 1.0)
            settings["loss"] = _read("loss/auc")
            settings["loss"] |= {"margin": margin, "fpr_range": [0.0, self.max_fpr]}
        return self._budgeted(settings, self.conf["steps"], size)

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
    changes: Changes = {"task": "crossmodal", "head": "joint_metric", "loss": "auc"}
    changes |= {"optimizer": "proximal", "recipe": "matching"}
    if steps:
        changes["trainer.max_steps"] = steps
    if max_fpr:
        changes["task.max_fpr"] = max_fpr
    return _assembled([changes], seed, max_fpr, device)


def _assembled(
    all_changes: list[Changes], seed: int, max_fpr: float | None, device: str
) -> build.Settings:
    """The settings that these changes make, one after another. ``${max_fpr}`` is filled in."""
    settings: build.Settings = {"seed": seed, "threads": None, "finetune": None}
    settings["trainer"] = _read("trainer/cpu") | trainer_on(device)
    for key, value in (change for changes in all_changes for change in changes.items()):
        group, _, name = key.partition(".")
        if name:
            settings[group][name] = value
        elif group in ("task", "recipe"):  # Each of these files sets keys of several groups.
            for part, values in _read(f"{group}/{value}").items():
                if part in TRAINING:
                    settings[part] = settings.get(part, {}) | values
        else:
            settings[group] = _read(f"{group}/{value}")
    settings = build.resolve(OmegaConf.create(settings | {"max_fpr": max_fpr}))
    del settings["max_fpr"]
    return settings


def _read(name: str) -> build.Settings:
    """A file of ``conf/``, as a copy that the caller may change."""
    return copy.deepcopy(_parsed(name))


@cache
def _parsed(name: str) -> Any:
    return OmegaConf.to_container(OmegaConf.load(conf_dir() / f"{name}.yaml"))


def _is_outside(head: HeadChoice) -> bool:
    return not isinstance(head, str) or "." in head


def _with_head(settings: build.Settings, head: HeadChoice) -> build.Settings:
    """The head gets the data's ``dim``, and its own defaults for the rest."""
    settings["head"] = {"_target_": head}
    if "head" in settings["datamodule"]:
        settings["datamodule"]["head"] = head
    return settings
