"""Everything that is derived from a folder of experiments."""

from pathlib import Path

from pairlab.common.errors import PairlabError
from pairlab.common.files import write_text
from pairlab.common.messages import log
from pairlab.report.experiment import Experiment
from pairlab.report.page import page
from pairlab.report.verdicts import NOT_RUN, judge

INTRO = (
    "Computed from the `runs.csv` files by `make report`. Brackets hold 95% intervals, and those "
    "of differences are paired. Unless a row says otherwise they cover the seeds, and not the "
    "sampling of a fixed test set."
)


def write_report(folder: Path) -> list[Path]:
    """Redraw each experiment's table and figures, judge the claims, and write the page."""
    names = sorted(path.parent.name for path in folder.glob("*/runs.csv"))
    if not names:
        raise PairlabError(f"{folder} holds no experiment's runs.csv")
    experiments = [Experiment.load(folder / name) for name in names]
    for experiment in experiments:
        if experiment.complete:
            experiment.write()
        else:
            log.warning(
                f"{experiment.folder} is drawn by code that is not pairlab's, and was left as it "
                "is. Run its command again to redraw it"
            )
    claims = judge(folder)
    tables = (table.markdown(aligned=False) for table in claims)
    write_text(folder / "CLAIMS.md", "\n\n".join(["# Claims", INTRO, *tables]) + "\n")
    judged = [table for table in claims if (table.cells["Verdict"] != NOT_RUN).any()]
    write_text(folder / "report.html", page(judged, INTRO, experiments, folder))
    return [folder / "CLAIMS.md", folder / "report.html"]
