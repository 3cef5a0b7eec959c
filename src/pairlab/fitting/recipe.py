"""From a head's name to the settings that train it, by ``conf/fit/<task>.yaml``."""

import math

from omegaconf import OmegaConf

from pairlab.common.errors import PairlabError
from pairlab.common.files import conf_dir
from pairlab.common.messages import suggestion
from pairlab.fitting.options import Options
from pairlab.model.store import head_class
from pairlab.training import build

HeadChoice = str | type
"""A name in the task's list, or a head of the user's own: its class or its dotted path."""


def name_of(head: HeadChoice) -> str:
    """What a report calls a head."""
    return head if isinstance(head, str) else f"{head.__module__}.{head.__qualname__}"


class Recipe:
    """A task's heads, and the ways to train each."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.conf = build.resolve(OmegaConf.load(conf_dir() / "fit" / f"{options.task}.yaml"))  # type: ignore[arg-type]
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
                f"The {self.options.task} task has no head {head!r}.{suggestion(str(head), known)} "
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

    def _settings(self, own: list[str], size: int) -> build.Settings:
        conf, options = self.conf, self.options
        overrides = [*conf["overrides"], *own, "threads=null"]
        if options.max_fpr:
            overrides += [text.format(max_fpr=options.max_fpr) for text in conf["max_fpr"]]
        settings = build.settings_for(overrides)
        settings["seed"] = options.seed
        if options.max_fpr:
            # A head's temperature is the unit of its scores.
            margin = settings["loss"].get("temperature", 1.0)
            settings["loss"] = build.settings_for(["loss=auc"])["loss"]
            settings["loss"] |= {"margin": margin, "fpr_range": [0.0, options.max_fpr]}
        budget, batches = conf["steps"], settings["datamodule"]
        batches["batch_size"] = min(batches["batch_size"], max(size, 8))
        wanted = math.ceil(budget["passes"] * size / batches["batch_size"])
        steps = options.steps or min(max(wanted, budget["least"]), budget["most"])
        settings["trainer"]["max_steps"] = steps
        batches["round_steps"] = max(min(5, steps), math.ceil(steps / budget["rounds"]))
        return settings


def _is_outside(head: HeadChoice) -> bool:
    return not isinstance(head, str) or "." in head


def _with_head(settings: build.Settings, head: HeadChoice) -> build.Settings:
    """The head gets the data's ``dim``, and its own defaults for the rest."""
    settings["head"] = {"_target_": head}
    if "head" in settings["datamodule"]:
        settings["datamodule"]["head"] = head
    return settings
