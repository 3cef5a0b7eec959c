"""Everything that is derived from a folder of experiments."""

from pathlib import Path

from pairlab.common.errors import PairlabError
from pairlab.common.files import conf_dir, write_text
from pairlab.report.experiment import Experiment
from pairlab.report.page import page
from pairlab.report.verdicts import NOT_RUN, judge
from pairlab.training import build

INTRO = (
    "Computed from the `runs.csv` files by `make report`. Brackets hold 95% intervals over seeds; "
    "those of differences are paired."
)


def write_report(folder: Path) -> list[Path]:
    """Redraw each experiment's table and figures, judge the claims, and write the page."""
    names = sorted(path.parent.name for path in folder.glob("*/runs.csv"))
    if not names:
        raise PairlabError(f"{folder} holds no experiment's runs.csv")
    experiments = []
    for name in names:
        known = (conf_dir() / "experiment" / f"{name}.yaml").exists()
        config = build.compose([f"+experiment={name}"] if known else [], with_hydra=True)
        experiments.append(Experiment.load(folder / name, config))
        experiments[-1].write()
    claims = judge(folder)
    tables = (table.markdown(aligned=False) for table in claims)
    write_text(folder / "CLAIMS.md", "\n\n".join(["# Claims", INTRO, *tables]) + "\n")
    judged = [table for table in claims if (table.cells["Verdict"] != NOT_RUN).any()]
    write_text(folder / "report.html", page(judged, INTRO, experiments, folder))
    return [folder / "CLAIMS.md", folder / "report.html"]
