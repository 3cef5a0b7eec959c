"""Everything that is derived from a folder of experiments."""

from pathlib import Path

from pairlab import build
from pairlab.errors import PairlabError
from pairlab.files import conf_dir, write_text
from pairlab.report.claims import judge
from pairlab.report.experiment import Experiment

INTRO = (
    "Computed from the `runs.csv` files by `make report`. Brackets hold 95% intervals over seeds; "
    "those of differences are paired."
)


def write_report(folder: Path) -> list[Path]:
    """Redraw each experiment's table and figures, and judge the claims."""
    names = sorted(path.parent.name for path in folder.glob("*/runs.csv"))
    if not names:
        raise PairlabError(f"{folder} holds no experiment's runs.csv")
    for name in names:
        known = (conf_dir() / "experiment" / f"{name}.yaml").exists()
        config = build.compose([f"+experiment={name}"] if known else [], with_hydra=True)
        Experiment.load(folder / name, config).write()
    tables = (table.markdown(aligned=False) for table in judge(folder))
    write_text(folder / "CLAIMS.md", "\n\n".join(["# Claims", INTRO, *tables]) + "\n")
    return [folder / "CLAIMS.md"]
