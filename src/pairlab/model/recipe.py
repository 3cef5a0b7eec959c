"""From a head's name to the settings that train it, by ``conf/fit/<task>.yaml``."""

import math
from typing import Any

from omegaconf import OmegaConf

from pairlab import build
from pairlab.errors import PairlabError
from pairlab.files import conf_dir
from pairlab.model.messages import suggestion
from pairlab.model.problems.base import Options


class Recipe:
    """A task's defaults. ``heads`` maps each name to its own overrides."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.conf: Any = build.resolve(OmegaConf.load(conf_dir() / "fit" / f"{options.task}.yaml"))  # type: ignore[arg-type]
        self.default: str = self.conf["default"]
        self.heads: list[str] = list(self.conf["heads"])
        self.controls: list[str] = list(self.conf["controls"])

    def check(self, head: str) -> str:
        """``head``, if this task has it."""
        known = self.heads + self.controls
        if head not in known:
            raise PairlabError(
                f"The {self.options.task} task has no head {head!r}.{suggestion(str(head), known)} "
                f"Choose from {', '.join(known)}"
            )
        return head

    def settings(self, head: str, size: int) -> build.Settings:
        """The resolved config for ``size`` training examples."""
        conf, options = self.conf, self.options
        own = (conf["heads"] | conf["controls"])[head]
        if own is None:
            tuned = (conf_dir() / "method" / f"best_{head}.yaml").exists()
            own = [f"method=best_{head}"] if tuned else ["+recipe=best", f"head={head}"]
        overrides = [*conf["overrides"], *own, f"seed={options.seed}", "threads=null"]
        settings = build.resolve(build.compose(overrides))
        budget = conf["steps"]
        wanted = math.ceil(budget["passes"] * size / settings["datamodule"]["batch_size"])
        steps = options.steps or min(max(wanted, budget["least"]), budget["most"])
        every = math.ceil(steps / budget["rounds"])
        settings["datamodule"]["round_steps"] = every
        settings["trainer"]["max_steps"] = steps
        return settings
