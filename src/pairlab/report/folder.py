"""Everything that is derived from a folder of experiments."""

from pathlib import Path

from pairlab.common.errors import PairlabError
from pairlab.common.files import write_text
from pairlab.common.messages import log
from pairlab.report import claims, effects, times
from pairlab.report.experiment import Experiment
from pairlab.report.page import page


def write_report(folder: Path) -> list[Path]:
    """Redraw each experiment's table and figures, check the claims, and write the page."""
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
    papers = claims.check_claims(folder)
    effects.write({paper.name: paper.effects for paper in papers}, folder)
    write_text(folder / "CLAIMS.md", claims.markdown(papers))
    write_text(folder / "times.md", times.markdown(experiments))
    write_text(folder / "report.html", page(papers, experiments, folder))
    return [folder / "CLAIMS.md", folder / "report.html"]
