"""``+repeat='hyperlex head=mlp'``: a job that is one cell of another experiment's grid."""

from collections.abc import Iterable

from omegaconf import DictConfig, open_dict

from pairlab.tasks import build


def repeated(cell: str, overrides: Iterable[str]) -> tuple[DictConfig, DictConfig]:
    """The config of ``cell`` as its own experiment composes it, and that config's ``hydra`` node.

    ``overrides`` are the job's, such as its seed. They apply to the cell too.
    """
    experiment, *axes = cell.split()
    kept = [text for text in overrides if not text.startswith(("+experiment=", "+repeat="))]
    config = build.compose([f"+experiment={experiment}", *axes, *kept], with_hydra=True)
    with open_dict(config):
        hydra = config.pop("hydra")
    return config, hydra
