"""Everything that is derived from a folder of experiments."""

from pathlib import Path

from pairlab.common.files import write_text
from pairlab.common.messages import log
from pairlab.report import claims, effects, headlines, times
from pairlab.report.experiment import Experiment, experiment_folders
from pairlab.report.page import page


def write_report(folder: Path) -> list[Path]:
    """Redraw each experiment's tables and figures, check the claims, and write the page.

    Given one experiment's own folder, it redraws only that. It returns the files to read first.
    """
    experiments = [Experiment.load(path) for path in experiment_folders(folder).values()]
    for experiment in experiments:
        if experiment.complete:
            experiment.write()
        else:
            log.warning(
                f"{experiment.folder} is drawn by code that is not pairlab's, and was left as it "
                "is. Run its command again to redraw it"
            )
    if (folder / "runs.csv").exists():
        return [folder / "table.md"] if experiments[0].complete else []
    papers = claims.check_claims(folder)
    effects.write({paper.name: paper.effects for paper in papers}, folder)
    write_text(folder / "CLAIMS.md", claims.markdown(papers))
    headlines.write(papers, folder)
    write_text(folder / "times.md", times.markdown(experiments))
    write_text(folder / "report.html", page(papers, experiments, folder))
    return [folder / "CLAIMS.md", folder / "report.html"]
